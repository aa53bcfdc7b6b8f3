#include "joblog/analysis/pairing.h"

#include "base/buffer.h"
#include "base/hash.h"
#include "base/id_table.h"

#include <limits.h>
#include <stdlib.h>

/* A round puts the paths that end alike into groups. */
struct round {
    unsigned components; /* of the endings */
    bool ignores_numbers;
    struct buffer candidates[SIDES]; /* pointers to the paths that take part */
    struct buffer members[SIDES];    /* and to those of some groups */
    struct id_table groups; /* by key, a path of the first run, which leads to all others */
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* The hash of what counts of a path in this round. It takes eight bytes at a time. */
static uint64_t key_of(const char *path, const struct round *round)
{
    unsigned components = round->components;
    uint64_t key = 1;
    uint64_t word = 0;

    for (const char *at = path + strlen(path); at-- > path;) {
        if (*at == '/' && --components == 0)
            break;

        if (!round->ignores_numbers || !is_digit(*at))
            word = word << CHAR_BIT | (unsigned char)*at;
        else if (!is_digit(at[1]))
            word = word << CHAR_BIT | '0';

        if (word >> (64 - CHAR_BIT)) {
            key = hash_mix(key, word);
            word = 0;
        }
    }
    return hash_mix(key, word);
}

static int by_name(const void *a, const void *b)
{
    const struct pairable *x = *(struct pairable *const *)a;
    const struct pairable *y = *(struct pairable *const *)b;
    int order = strverscmp(x->path, y->path);

    return order ? order : COMPARE(x, y);
}

static void add_path(struct buffer *list, struct pairable *path)
{
    buffer_add(list, &path, sizeof(struct pairable *));
}

/* A million look-ups would each wait for memory, so the slot of a path that comes soon is fetched
 * meanwhile. */
static struct pairable *candidate_at(const struct round *round, unsigned side, size_t at)
{
    enum { AHEAD = 8 };
    struct pairable **list = (struct pairable **)round->candidates[side].bytes;

    if (at >= AHEAD)
        id_table_prefetch(&round->groups, list[at - AHEAD]->key);
    return list[at];
}

/* Afterwards, each group that has paths of both runs starts at a candidate with `matches`. The
 * candidates are taken from the last, so that a group has them in their order. */
static void form_groups(struct round *round)
{
    for (unsigned side = 0; side < SIDES; side++)
        BUFFER_EACH (struct pairable *, each, &round->candidates[side])
            (*each)->key = key_of((*each)->path, round);

    id_table_clear(&round->groups);
    for (size_t at = BUFFER_COUNT(struct pairable *, &round->candidates[0]); at-- > 0;) {
        struct pairable *path = candidate_at(round, 0, at);
        union id_value *group = id_table_place(&round->groups, path->key);

        round->candidates[0].failed |= !group;
        path->matches = NULL;
        if (group) {
            path->next = group->pointer;
            group->pointer = path;
        }
    }

    for (size_t at = BUFFER_COUNT(struct pairable *, &round->candidates[1]); at-- > 0;) {
        struct pairable *path = candidate_at(round, 1, at);
        struct pairable *first = id_table_get(&round->groups, path->key).pointer;

        if (first) {
            path->next = first->matches;
            first->matches = path;
        }
    }
}

static void add_members(struct buffer members[SIDES], struct pairable *first)
{
    struct pairable *const heads[SIDES] = {first, first->matches};

    for (unsigned side = 0; side < SIDES; side++)
        for (struct pairable *each = heads[side]; each; each = each->next)
            add_path(&members[side], each);
}

/* Numbered files are mostly in order already. */
static void sort_by_name(struct buffer *members)
{
    struct pairable **list = (struct pairable **)members->bytes;

    for (size_t i = 1; i < BUFFER_COUNT(struct pairable *, members); i++) {
        if (by_name(&list[i - 1], &list[i]) > 0) {
            BUFFER_SORT(struct pairable *, members, by_name);
            return;
        }
    }
}

static void pair(struct pairable *a, struct pairable *b)
{
    a->twin = b;
    b->twin = a;
}

static void pair_group(struct buffer members[SIDES], struct pairable *first)
{
    members[0].size = members[1].size = 0;
    add_members(members, first);
    if (members[0].size != members[1].size)
        return;

    for (unsigned side = 0; side < SIDES; side++)
        sort_by_name(&members[side]);

    struct pairable **match = (struct pairable **)members[1].bytes;

    BUFFER_EACH (struct pairable *, each, &members[0])
        pair(*each, *match++);
}

static void drop_paired(struct buffer *candidates)
{
    struct pairable **singles = (struct pairable **)candidates->bytes;
    size_t count = 0;

    BUFFER_EACH (struct pairable *, each, candidates)
        if (!(*each)->twin)
            singles[count++] = *each;
    candidates->size = count * sizeof(struct pairable *);
}

static void pair_by_ending(struct round *round, unsigned components)
{
    round->components = components;
    form_groups(round);
    BUFFER_EACH (struct pairable *, each, &round->candidates[0])
        if ((*each)->matches)
            pair_group(round->members, *each);

    for (unsigned side = 0; side < SIDES; side++)
        drop_paired(&round->candidates[side]);
}

static void list_singles(struct round *round, struct pairable *const paths[SIDES],
                         const size_t counts[SIDES])
{
    for (unsigned side = 0; side < SIDES; side++) {
        round->candidates[side].size = 0;
        for (size_t i = 0; i < counts[side]; i++)
            if (!paths[side][i].twin)
                add_path(&round->candidates[side], &paths[side][i]);
    }
}

/* Most paths need no more than a look at their last components. Those that the other run lacks
 * stay single, and those that each run has once are a pair. Only the rest remain candidates. */
static void settle_plain_cases(struct round *round)
{
    round->components = 1;
    form_groups(round);

    round->members[0].size = round->members[1].size = 0;
    BUFFER_EACH (struct pairable *, each, &round->candidates[0]) {
        struct pairable *match = (*each)->matches;

        if (match && (match->next || (*each)->next))
            add_members(round->members, *each);
        else if (match)
            pair(*each, match);
    }

    for (unsigned side = 0; side < SIDES; side++) {
        round->candidates[side].size = 0;
        buffer_add(&round->candidates[side], round->members[side].bytes, round->members[side].size);
    }
}

bool pairing_find(struct pairable *const paths[SIDES], const size_t counts[SIDES])
{
    static const unsigned endings[] = {6, 4, 3, 2, 1};
    struct round round = {0};
    bool fits = true;

    for (unsigned ignores_numbers = 0; ignores_numbers <= 1; ignores_numbers++) {
        round.ignores_numbers = ignores_numbers;
        list_singles(&round, paths, counts);
        pair_by_ending(&round, UINT_MAX);

        settle_plain_cases(&round);
        for (size_t i = 0; i < COUNT_OF(endings); i++)
            pair_by_ending(&round, endings[i]);
    }

    for (unsigned side = 0; side < SIDES; side++) {
        fits &= !round.candidates[side].failed && !round.members[side].failed;
        buffer_free(&round.candidates[side]);
        buffer_free(&round.members[side]);
    }
    id_table_free(&round.groups);
    return fits;
}
