#include "base/pages.h"
#include "stats/codec.h"
#include "stats/merge.h"
#include "stats/missing.h"
#include "stats/reader.h"
#include "stats/removal.h"

enum { MOST_ATTEMPTS = 4 };

/* A large tree is read at the speed of memory, so siblings are asked for ahead of their turn. */
enum { NODES_AHEAD = 8, CACHE_LINE = 64 };

struct known_class {
    struct known_class *next;
    spool_ref ref;
    struct stats_class *cls; /* with the places that the spool gives */
};

/* The next object of a list. Only one link leads to each in a sound spool, so meeting one again is
 * damage; refusing it ends loops and counts nothing twice. */
static const void *step_to(struct reader *reader, spool_ref ref, uint64_t size)
{
    const void *object = ref ? reader_object_at(reader, ref, size) : NULL;
    uint8_t bit = (uint8_t)(1 << ref % 8);

    if (!object)
        return NULL;
    if (reader->visited[ref / 8] & bit)
        return reader_fail(reader, UCS_ERR_INVALID_PARAM);

    reader->visited[ref / 8] |= bit;
    return object;
}

static bool place_counters(struct stats_class *cls, const struct spool_class *stored)
{
    struct stats_counter *counters = (struct stats_counter *)cls->counters;

    memcpy(cls->part_cells, stored->part_cells, sizeof cls->part_cells);
    for (uint32_t i = 0; i < cls->count; i++) {
        struct spool_place place = stored->places[i];
        uint32_t width = stats_top4_length(&counters[i]) ? STATS_TOP4_CELLS : 1;

        if (place.part >= STATS_PARTS)
            continue;
        if (place.cell + width > cls->part_cells[place.part])
            return false;

        counters[i].part = (uint8_t)place.part;
        counters[i].cell = place.cell;
    }
    return true;
}

static const struct stats_class *read_class(struct reader *reader, spool_ref ref)
{
    const struct spool_class *stored = reader_object_at(reader, ref, sizeof *stored);

    if (!stored)
        return NULL;

    uint32_t count = stored->count;
    uint32_t encoded_size = stored->encoded_size;

    if (!reader_object_at(reader, ref,
                          sizeof *stored + count * sizeof *stored->places + encoded_size))
        return NULL;

    struct cursor encoded = cursor_over(&stored->places[count], encoded_size);
    struct known_class *known = arena_allocate(&reader->tree->memory, sizeof *known);

    if (!known)
        return reader_fail(reader, UCS_ERR_NO_MEMORY);
    if (stats_decode_class(&encoded, &reader->tree->memory, &known->cls) != UCS_OK ||
        known->cls->count != count || !place_counters(known->cls, stored))
        return reader_fail(reader, UCS_ERR_INVALID_PARAM);

    known->ref = ref;
    known->next = reader->classes;
    reader->classes = known;
    return known->cls;
}

static const struct stats_class *class_at(struct reader *reader, spool_ref ref)
{
    for (const struct known_class *known = reader->classes; known; known = known->next)
        if (known->ref == ref)
            return known->cls;
    return read_class(reader, ref);
}

static bool is_in_scope(const struct reader *reader, const struct stats_class *cls,
                        const struct stats_shard *shard)
{
    uint32_t period = stats_writers_period(shard->writer);

    return !(cls->flags & STATS_BY_PERIOD) ||
           (reader->scope.first_period <= period && period <= reader->scope.last_period);
}

/* The result lasts until the next call. */
static struct shard_list list_shards(struct reader *reader, const struct stats_node *node,
                                     const struct stats_class *cls)
{
    const struct stats_shard *shard;
    size_t size = sizeof *shard + cls->part_cells[STATS_MAIN] * sizeof(uint64_t);

    reader->shards.size = 0;
    for (spool_ref ref = FOLLOW(node->shards); (shard = step_to(reader, ref, size));
         ref = shard->next)
        if (is_in_scope(reader, cls, shard))
            buffer_add(&reader->shards, &shard, sizeof(struct stats_shard *));
    return (struct shard_list){(const void *)reader->shards.bytes,
                               reader->shards.size / sizeof(struct stats_shard *)};
}

static void read_epoch(struct reader *reader, struct shard_list shards,
                       const struct stats_entry *entry, uint32_t period)
{
    struct stats_tree *epochs = reader->scope.epochs;
    struct stats_entry *twin = stats_entry_twin(epochs, stats_epoch_root(epochs, period), entry);
    size_t row_size = entry->cls->count * sizeof(uint64_t);
    void *row = buffer_reserve(&reader->epoch_row, row_size);

    if (!twin || !row) {
        reader_fail(reader, UCS_ERR_NO_MEMORY);
        return;
    }

    reader_merge_shards(reader, shards, entry->cls, memset(row, 0, row_size));
    stats_merge(entry->cls, twin->values, row);
    reader_add_events(reader, shards, epochs, twin);
}

/* Shards are listed as they were made, so those of one epoch stand together. */
static void read_epochs(struct reader *reader, struct shard_list shards,
                        const struct stats_entry *entry)
{
    for (size_t first = 0, end = 0; first < shards.count; first = end) {
        uint32_t period = stats_writers_period(shards.items[first]->writer);

        while (end < shards.count && stats_writers_period(shards.items[end]->writer) == period)
            end++;
        if (period != PERIOD_ORDINARY && period != PERIOD_LATE)
            read_epoch(reader, (struct shard_list){shards.items + first, end - first}, entry,
                       period);
    }
}

/* `ref` is only a guess, which is harmless. A node's first shard often lies just below it. */
HOT_INLINE void prefetch_node(const struct reader *reader, spool_ref ref)
{
    uintptr_t address = (uintptr_t)reader->view->base + (uintptr_t)ref * SPOOL_WORD;

    for (int line = -2; line <= 1; line++)
        __builtin_prefetch((const void *)(address + line * CACHE_LINE));
}

/* The list starts with the newest child, and siblings tend to be evenly spaced. */
static void push_children(struct reader *reader, const struct stats_node *node)
{
    spool_ref next;

    for (spool_ref ref = FOLLOW(node->first_child); (node = step_to(reader, ref, sizeof *node));
         ref = next) {
        next = FOLLOW(node->next);
        prefetch_node(reader, ref + NODES_AHEAD * (next - ref));
        buffer_add(&reader->pending, &ref, sizeof ref);
    }
}

static spool_ref pop_child(struct reader *reader)
{
    const spool_ref *refs = (const void *)reader->pending.bytes;
    size_t left = (reader->pending.size -= sizeof *refs) / sizeof *refs;

    if (left >= NODES_AHEAD)
        prefetch_node(reader, refs[left - NODES_AHEAD]);
    return refs[left];
}

static void read_node(struct reader *reader, spool_ref ref, struct stats_entry *parent,
                      unsigned depth)
{
    const struct stats_node *node = reader_object_at(reader, ref, sizeof *node);
    const struct stats_class *cls = node ? class_at(reader, node->cls) : NULL;
    uint32_t length = node ? node->name_length : 0;

    if (!cls || !reader_object_at(reader, ref, sizeof *node + length) || depth > STATS_DEEPEST) {
        reader_fail(reader, UCS_ERR_INVALID_PARAM);
        return;
    }

    struct stats_entry *entry = stats_tree_add(reader->tree, parent, cls, node->name, length);
    if (!entry) {
        reader_fail(reader, UCS_ERR_NO_MEMORY);
        return;
    }
    entry->freed = LOAD(node->flags) & NODE_FREED;

    struct shard_list shards = list_shards(reader, node, cls);

    reader_merge_shards(reader, shards, cls, entry->values);
    reader_add_events(reader, shards, reader->tree, entry);
    if (reader->scope.epochs)
        read_epochs(reader, shards, entry);

    size_t floor = reader->pending.size;

    push_children(reader, node);
    while (reader->pending.size > floor)
        read_node(reader, pop_child(reader), entry, depth + 1);
}

static void read_root(struct reader *reader, spool_ref root)
{
    size_t visited_size = reader->view->size / SPOOL_WORD / 8 + 1;

    reader->visited = pages_map(visited_size);
    if (!reader->visited)
        reader_fail(reader, UCS_ERR_NO_MEMORY);
    else if (!step_to(reader, root, sizeof(struct stats_node)))
        reader_fail(reader, UCS_ERR_INVALID_PARAM);
    else
        read_node(reader, root, NULL, 1);
    pages_unmap(reader->visited, visited_size);
}

static ucs_status_t read_tree(const struct spool_view *view, struct stats_scope scope,
                              struct stats_tree *tree)
{
    const struct spool_header *header = (const struct spool_header *)view->base;
    struct clock_reading now = clock_read(header->counts_cycles);
    struct reader reader = {.view = view, .scope = scope, .tree = tree, .origin = header->origin};

    reader.ns_per_tick = clock_tick_length(reader.origin, now);
    tree->unix_ns = now.unix_ns;
    reader.series_words_left = 2 * (view->size / SPOOL_WORD);

    if (buffer_reserve(&reader.frequencies, MOST_FREQUENCIES * sizeof(struct stats_frequency)))
        read_root(&reader, header->root);
    if (tree->root)
        reader_note_missing(&reader, tree, tree->root, LOAD(header->missed_calls),
                            LOAD(header->untraced_calls));
    if (reader.frequencies.failed || reader.pending.failed || reader.shards.failed ||
        reader.row.failed)
        reader_fail(&reader, UCS_ERR_NO_MEMORY);

    buffer_free(&reader.frequencies);
    buffer_free(&reader.pending);
    buffer_free(&reader.shards);
    buffer_free(&reader.row);
    buffer_free(&reader.epoch_row);
    return reader.status;
}

/* Its program can't be asked to wait, so a reading that a removal cut into is done again. */
static ucs_status_t read_moving_tree(const struct spool_view *view, struct stats_scope scope,
                                     struct stats_tree *tree)
{
    const struct spool_header *header = (const struct spool_header *)view->base;

    for (int attempt = 1;; attempt++) {
        uint32_t before = FOLLOW(header->removals);
        ucs_status_t status = read_tree(view, scope, tree);

        if (attempt == MOST_ATTEMPTS || (before % 2 == 0 && FOLLOW(header->removals) == before))
            return status;

        stats_tree_free(tree);
        if (scope.epochs)
            stats_tree_free(scope.epochs);
    }
}

ucs_status_t stats_snapshot_of(const struct spool_view *view, struct stats_scope scope,
                               struct stats_tree *tree)
{
    if (view->base != spool.base)
        return view->alive ? read_moving_tree(view, scope, tree) : read_tree(view, scope, tree);

    stats_removals_hold();

    ucs_status_t status = read_tree(view, scope, tree);

    stats_removals_allow();
    return status;
}

ucs_status_t stats_snapshot(const struct spool_view *view, struct stats_tree *tree)
{
    return stats_snapshot_of(
        view, (struct stats_scope){.last_period = PERIOD_LATE, .counters_only = true}, tree);
}
