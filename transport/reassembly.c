#include "transport/reassembly.h"

#include "base/hash.h"
#include "base/id_table.h"

#include <stdlib.h>

struct piece {
    uint32_t start;
    uint32_t end;
};

struct body {
    size_t piece_count;
    struct piece pieces[MOST_PIECES]; /* in order, and none touches another */
    char bytes[];
};

/* One that is whole stays for a while without its body, so that repeats are known. */
struct partial {
    struct partial *newer;
    uint64_t key;
    uint64_t began_ns;
    uint32_t total;
    uint32_t latest_offset;
    struct body *body;
};

struct reassembly {
    struct id_table partials;
    struct partial *oldest;
    struct partial *newest;
    struct body *given; /* to the caller, by the latest call */
    size_t bytes;
    size_t most_bytes;
    struct reassembly_losses losses;
};

struct reassembly *reassembly_new(size_t most_bytes)
{
    struct reassembly *reassembly = calloc(1, sizeof *reassembly);

    if (reassembly)
        reassembly->most_bytes = most_bytes;
    return reassembly;
}

static struct body *take_body(struct reassembly *reassembly, struct partial *partial)
{
    struct body *body = partial->body;

    if (body)
        reassembly->bytes -= sizeof *body + partial->total;
    partial->body = NULL;
    return body;
}

static void drop_oldest(struct reassembly *reassembly)
{
    struct partial *partial = reassembly->oldest;

    reassembly->losses.incomplete += partial->body != NULL;
    free(take_body(reassembly, partial));
    id_table_remove(&reassembly->partials, partial->key);
    reassembly->oldest = partial->newer;
    reassembly->bytes -= sizeof *partial;
    free(partial);
}

void reassembly_expire(struct reassembly *reassembly, uint64_t before_ns)
{
    while (reassembly->oldest && reassembly->oldest->began_ns < before_ns)
        drop_oldest(reassembly);
}

void reassembly_free(struct reassembly *reassembly)
{
    if (!reassembly)
        return;

    reassembly_expire(reassembly, UINT64_MAX);
    id_table_free(&reassembly->partials);
    free(reassembly->given);
    free(reassembly);
}

static struct partial *begin(struct reassembly *reassembly, uint64_t key, uint32_t total,
                             uint64_t now_ns)
{
    size_t bytes = sizeof(struct partial) + sizeof(struct body) + total;

    if (bytes > reassembly->most_bytes)
        return NULL;
    while (reassembly->oldest && reassembly->bytes + bytes > reassembly->most_bytes)
        drop_oldest(reassembly);

    struct partial *partial = malloc(sizeof *partial);
    struct body *body = malloc(sizeof *body + total);
    union id_value *place = partial && body ? id_table_place(&reassembly->partials, key) : NULL;

    if (!place) {
        free(partial);
        free(body);
        return NULL;
    }

    body->piece_count = 0;
    *partial = (struct partial){.key = key, .began_ns = now_ns, .total = total, .body = body};
    *(reassembly->oldest ? &reassembly->newest->newer : &reassembly->oldest) = partial;
    reassembly->bytes += bytes;
    return place->pointer = reassembly->newest = partial;
}

static enum reassembly_result add_piece(struct body *body, struct piece added)
{
    struct piece *end = body->pieces + body->piece_count;
    struct piece *after = body->pieces;

    while (after < end && after->end <= added.start)
        after++;
    if (after < end && after->start < added.end)
        return after->start <= added.start && added.end <= after->end ? FRAGMENT_REPEATED
                                                                      : FRAGMENT_CONFLICTS;

    struct piece *first = after > body->pieces && after[-1].end == added.start ? after - 1 : after;

    if (first < after)
        added.start = first->start;
    if (after < end && after->start == added.end)
        added.end = after++->end;
    if (first == after && body->piece_count == MOST_PIECES)
        return FRAGMENT_NO_ROOM;

    memmove(first + 1, after, (size_t)(end - after) * sizeof *after);
    *first = added;
    body->piece_count += 1 - (size_t)(after - first);
    return FRAGMENT_KEPT;
}

enum reassembly_result reassembly_add(struct reassembly *reassembly, uint64_t source,
                                      const struct fragment *fragment, uint64_t now_ns,
                                      const char **whole)
{
    uint64_t key = hash_mix(hash_mix(source, fragment->encoding), fragment->serial);
    struct partial *partial = id_table_get(&reassembly->partials, key).pointer;

    free(reassembly->given);
    reassembly->given = NULL;

    if (!partial && !(partial = begin(reassembly, key, fragment->total, now_ns)))
        return FRAGMENT_NO_ROOM;
    if (partial->total != fragment->total)
        return FRAGMENT_CONFLICTS;
    if (!partial->body)
        return FRAGMENT_REPEATED;

    struct body *body = partial->body;
    enum reassembly_result result =
        add_piece(body, (struct piece){fragment->offset, fragment->offset + fragment->size});

    if (result != FRAGMENT_KEPT)
        return result;

    memcpy(body->bytes + fragment->offset, fragment->bytes, fragment->size);
    reassembly->losses.reordered += fragment->offset < partial->latest_offset;
    partial->latest_offset = fragment->offset;
    if (body->pieces[0].end - body->pieces[0].start < partial->total)
        return FRAGMENT_KEPT;

    reassembly->given = take_body(reassembly, partial);
    *whole = body->bytes;
    return FRAGMENT_COMPLETES;
}

struct reassembly_losses reassembly_losses(const struct reassembly *reassembly)
{
    return reassembly->losses;
}
