/* Takes a snapshot: it walks a spool's tree, merges each node's shards into a row, and turns their
 * traces and timelines into events. For a log, the shards of each epoch and phase make rows too. */
#include "base/digits.h"
#include "base/pages.h"
#include "stats/histogram.h"
#include "stats/merge.h"
#include "stats/missing.h"
#include "stats/reader.h"
#include "stats/removal.h"

enum { MOST_ATTEMPTS = 4 };

/* A large tree is read at the speed of memory, so siblings are asked for ahead of their turn. */
enum { NODES_AHEAD = 8, CACHE_LINE = 64 };

/* More distinct values than this, over all of a node's shards, make its top four approximate. */
enum { MOST_FREQUENCIES = 1024 };

struct shard_list {
    const struct stats_shard **items;
    size_t count;
};

/* What a node counted in a phase. It waits until the walk has met that phase's entry. */
struct phase_part {
    const struct stats_entry *entry;
    size_t first; /* of the walk's `phase_shards` */
    size_t count;
};

struct walk {
    struct reader reader;
    struct stats_scope scope;
    struct stats_tree *tree;
    struct buffer pending; /* references of the children not yet read, as a stack */
    struct buffer shards;  /* pointers to those of the node being read */
    struct buffer epoch_row;
    struct buffer phase_parts;
    struct buffer phase_shards;
    struct buffer phases; /* pointers to their entries, by number */
    struct buffer frequencies;
    struct clock_reading origin;
    double ns_per_tick;
    uint8_t *visited;         /* a bit for each word of the spool */
    size_t series_words_left; /* each is read twice at most, which ends a damaged list */
};

/* A slot that is being taken can show its first count beside the 0 that marked it free. */
static struct stats_frequency read_slot(const uint64_t *value, const uint64_t *count)
{
    struct stats_frequency slot = {.value = LOAD(*value)};

    if (slot.value)
        slot.count = LOAD(*count);
    return slot;
}

/* False if some value's count is missing or too low. */
static bool gather_top4(struct walk *walk, const struct top4_cells *cells,
                        struct stats_frequency *list, size_t *length)
{
    uint64_t table_ref = FOLLOW(cells->table);
    bool exact = true;

    for (size_t i = 0; i < COUNT_OF(cells->values); i++)
        exact &= stats_frequency_add(list, length, MOST_FREQUENCIES,
                                     read_slot(&cells->values[i], &cells->counts[i]));
    if (!table_ref)
        return exact;

    const struct top4_table *table =
        table_ref == TOP4_NO_ROOM ? NULL
                                  : reader_object_at(&walk->reader, table_ref, sizeof *table);
    if (!table)
        return false;

    for (size_t i = 0; i < TOP4_TABLE_SLOTS; i++)
        exact &= stats_frequency_add(list, length, MOST_FREQUENCIES,
                                     read_slot(&table->values[i], &table->counts[i]));
    return exact && !LOAD(table->evicted);
}

/* Turns the references that the slots hold into addresses. */
static bool follow_tuples(struct walk *walk, struct stats_frequency *list, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        list[i].value = (uintptr_t)reader_object_at(&walk->reader, list[i].value,
                                                    STATS_TUPLE_WORDS * sizeof(uint64_t));
        if (!list[i].value)
            return false;
    }
    return true;
}

/* The shards' whole tables are joined before four are chosen, so threads cost no accuracy. */
static void read_top4(struct walk *walk, struct shard_list shards, const struct stats_class *cls,
                      uint32_t index, uint64_t *row)
{
    const struct stats_counter *counter = &cls->counters[index];
    struct stats_frequency *list = (struct stats_frequency *)walk->frequencies.bytes;
    size_t length = 0;

    for (size_t i = 0; i < shards.count; i++) {
        const uint64_t *cells = reader_cells(&walk->reader, shards.items[i], cls, counter->part);

        if (cells && !gather_top4(walk, (const void *)&cells[counter->cell], list, &length))
            row[counter->link] = 1;
    }
    if (counter->merge == STATS_TOP4)
        stats_frequency_top4(list, length, &row[index]);
    else if (follow_tuples(walk, list, length))
        stats_frequency_top4_tuples(list, length, &row[index]);
}

/* Converts ticks that are a duration or, by `unit`, a time. */
static uint64_t nanoseconds(const struct walk *walk, unsigned unit, uint64_t ticks)
{
    if (unit == STATS_TIME)
        ticks = ticks > walk->origin.ticks ? ticks - walk->origin.ticks : 1;

    uint64_t whole = clock_ticks_to_ns(ticks, walk->ns_per_tick);

    return unit == STATS_TIME ? walk->origin.unix_ns + whole : whole;
}

/* Merges shards into a row of zeros, with times in nanoseconds. */
static void read_row(struct walk *walk, struct shard_list shards, const struct stats_class *cls,
                     uint64_t *values)
{
    if (shards.count == 0)
        return;

    reader_read_shard(&walk->reader, shards.items[0], cls, values);
    for (size_t i = 1; i < shards.count; i++)
        reader_merge_shard(&walk->reader, shards.items[i], cls, values);

    for (uint32_t i = 0; i < cls->count; i++) {
        unsigned unit = cls->counters[i].unit;

        if (stats_top4_length(&cls->counters[i]))
            read_top4(walk, shards, cls, i, values);
        else if ((unit == STATS_TIME || unit == STATS_DURATION) && values[i] &&
                 (cls->flags & STATS_IN_TICKS))
            values[i] = nanoseconds(walk, unit, values[i]);
    }

    if ((cls->flags & STATS_HISTOGRAM) && (cls->flags & STATS_IN_TICKS) &&
        cls->count >= HISTOGRAM_BINS)
        histogram_scale(values, walk->ns_per_tick);
}

/* `count` is given as it was when the bounds were checked. */
static const struct spool_series *series_at(struct walk *walk, spool_ref ref, uint32_t *count)
{
    const struct spool_series *series = reader_object_at(&walk->reader, ref, sizeof *series);

    if (!series)
        return NULL;

    *count = FOLLOW(series->count);
    return reader_object_at(&walk->reader, ref,
                            sizeof *series + (size_t)*count * sizeof *series->items);
}

static void add_event(const struct walk *walk, struct stats_events *run, struct stats_event event)
{
    event.start = nanoseconds(walk, STATS_TIME, event.start);
    event.end = nanoseconds(walk, STATS_TIME, event.end);
    run->items[run->count++] = event;
}

/* Samples may be being thinned out, so each is kept between the one before and the cells. */
static void read_timeline(struct walk *walk, const struct stats_shard *shard,
                          const struct spool_series *series, uint32_t count,
                          struct stats_events *run)
{
    const struct series_sample present = {LOAD(shard->state[TIMELINE_UNTIL]),
                                          {LOAD(shard->cells[0]), LOAD(shard->cells[1])}};
    struct series_sample before = {.time = count ? series->items[0].sample.time : present.time};

    for (uint32_t i = 0; i <= count; i++) {
        struct series_sample sample = i < count ? series->items[i].sample : present;
        uint64_t end = sample.time > before.time ? sample.time : before.time;

        for (unsigned cell = 0; cell < 2; cell++) {
            uint64_t sum =
                sample.sums[cell] < present.sums[cell] ? sample.sums[cell] : present.sums[cell];

            if (sum <= before.sums[cell])
                continue;

            add_event(walk, run,
                      (struct stats_event){before.time, end, .bytes = sum - before.sums[cell],
                                           .is_write = cell});
            before.sums[cell] = sum;
        }
        before.time = end;
    }
}

/* Each block goes in front of the newer ones. */
static void read_shard_events(struct walk *walk, const struct stats_shard *shard,
                              struct stats_tree *tree, struct stats_entry *entry)
{
    const struct spool_series *series;
    uint32_t count = 0;

    for (spool_ref ref = FOLLOW(shard->series); ref && (series = series_at(walk, ref, &count));
         ref = series->older) {
        bool is_timeline = series->is_timeline && entry->cls->part_cells[STATS_MAIN] >= 2;
        size_t words = (sizeof *series + (size_t)count * sizeof *series->items) / SPOOL_WORD;

        if (words > walk->series_words_left) {
            reader_fail(&walk->reader, UCS_ERR_INVALID_PARAM);
            return;
        }
        walk->series_words_left -= words;

        struct stats_events *run =
            stats_entry_add_events(tree, entry, is_timeline ? 2 * ((size_t)count + 1) : count);

        if (!run) {
            reader_fail(&walk->reader, UCS_ERR_NO_MEMORY);
            return;
        }

        run->count = 0;
        if (is_timeline)
            read_timeline(walk, shard, series, count, run);
        for (uint32_t i = 0; !is_timeline && i < count; i++)
            add_event(walk, run, series->items[i].event);
    }
}

/* Adds to the `missing` entry of the process that `entry` of `tree` is in. */
static void note_missing(struct walk *walk, struct stats_tree *tree, struct stats_entry *entry,
                         uint64_t calls, uint64_t untraced_calls)
{
    if (!calls && !untraced_calls)
        return;

    while (entry->parent && !stats_entry_is(entry, &stats_root_class))
        entry = entry->parent;

    struct stats_entry *missing = stats_entry_child(entry, &stats_missing_class);

    if (!missing)
        missing = stats_tree_add(tree, entry, &stats_missing_class, "");
    if (!missing) {
        reader_fail(&walk->reader, UCS_ERR_NO_MEMORY);
        return;
    }

    missing->values[MISSING_CALLS] += calls;
    missing->values[MISSING_TRACED_CALLS] += untraced_calls;
}

/* Gives an entry of `tree` the events of these shards, and notes the calls that they lack. */
static void read_events(struct walk *walk, struct shard_list shards, struct stats_tree *tree,
                        struct stats_entry *entry)
{
    for (size_t i = 0; i < shards.count; i++) {
        spool_ref ref = FOLLOW(shards.items[i]->series);
        const struct spool_series *newest =
            ref ? reader_object_at(&walk->reader, ref, sizeof *newest) : NULL;

        if (newest)
            note_missing(walk, tree, entry, 0, LOAD(newest->untraced_calls));
        if (newest && !walk->scope.counters_only)
            read_shard_events(walk, shards.items[i], tree, entry);
    }
}

/* The next object of a list. Only one link leads to each in a sound spool, so meeting one again is
 * damage; refusing it ends loops and counts nothing twice. */
static const void *step_to(struct walk *walk, spool_ref ref, uint64_t size)
{
    const void *object = ref ? reader_object_at(&walk->reader, ref, size) : NULL;
    uint8_t bit = (uint8_t)(1 << ref % 8);

    if (!object)
        return NULL;
    if (walk->visited[ref / 8] & bit)
        return reader_fail(&walk->reader, UCS_ERR_INVALID_PARAM);

    walk->visited[ref / 8] |= bit;
    return object;
}

static bool is_in_scope(const struct walk *walk, const struct stats_class *cls,
                        const struct stats_shard *shard)
{
    uint32_t epoch = stats_writers_epoch(LOAD(shard->writer));

    return !(cls->flags & STATS_BY_PERIOD) ||
           (walk->scope.first_epoch <= epoch && epoch <= walk->scope.last_epoch);
}

/* The result lasts until the next call. */
static struct shard_list list_shards(struct walk *walk, const struct stats_node *node,
                                     const struct stats_class *cls)
{
    const struct stats_shard *shard;
    size_t size = sizeof *shard + cls->part_cells[STATS_MAIN] * sizeof(uint64_t);

    walk->shards.size = 0;
    for (spool_ref ref = FOLLOW(node->shards); (shard = step_to(walk, ref, size));
         ref = shard->next)
        if (is_in_scope(walk, cls, shard))
            buffer_add(&walk->shards, &shard, sizeof(struct stats_shard *));
    return (struct shard_list){(void *)walk->shards.bytes,
                               walk->shards.size / sizeof(struct stats_shard *)};
}

/* Epochs and phases. */

struct stats_entry *stats_epoch_root(struct stats_tree *epochs, uint32_t epoch)
{
    char name[sizeof "4294967295"];

    *put_decimal(name, epoch) = '\0';
    return stats_tree_find_or_add(epochs, stats_tree_root(epochs, ""), &stats_root_class, name);
}

/* The entry under `top` at the place that `entry` has under its own root, made if need be. */
static struct stats_entry *twin_under(struct walk *walk, struct stats_tree *tree,
                                      struct stats_entry *top, const struct stats_entry *entry)
{
    struct stats_entry *parent = entry->parent ? twin_under(walk, tree, top, entry->parent) : NULL;

    if (!parent)
        return entry->parent ? NULL : top;
    return tree == walk->tree ? stats_tree_find_or_add(tree, parent, entry->cls, entry->name)
                              : stats_tree_twin(tree, parent, entry);
}

/* Merges some of an entry's shards into its twin under `top`, which it gives; NULL on failure. */
static struct stats_entry *read_twin(struct walk *walk, struct shard_list shards,
                                     const struct stats_entry *entry, struct stats_tree *tree,
                                     struct stats_entry *top)
{
    struct stats_entry *twin = twin_under(walk, tree, top, entry);
    size_t row_size = entry->cls->count * sizeof(uint64_t);
    void *row = buffer_reserve(&walk->epoch_row, row_size);

    if (!twin || !row)
        return reader_fail(&walk->reader, UCS_ERR_NO_MEMORY);

    read_row(walk, shards, entry->cls, memset(row, 0, row_size));
    stats_merge(entry->cls, twin->values, row);
    return twin;
}

/* Shards are listed as they were made, so those of one epoch stand together. */
static void read_epochs(struct walk *walk, struct shard_list shards,
                        const struct stats_entry *entry)
{
    struct stats_tree *epochs = walk->scope.epochs;

    for (size_t first = 0, end = 0; entry->cls->count && first < shards.count; first = end) {
        uint32_t epoch = stats_writers_epoch(LOAD(shards.items[first]->writer));

        while (end < shards.count && stats_writers_epoch(LOAD(shards.items[end]->writer)) == epoch)
            end++;
        if (epoch == STATS_NO_EPOCH || epoch == STATS_LATE_EPOCH)
            continue;

        const struct shard_list own = {shards.items + first, end - first};
        struct stats_entry *twin =
            read_twin(walk, own, entry, epochs, stats_epoch_root(epochs, epoch));

        if (twin)
            read_events(walk, own, epochs, twin);
    }
}

static uint32_t phase_of(const struct stats_shard *shard)
{
    return stats_writers_phase(LOAD(shard->writer));
}

/* NULL without memory. */
static struct stats_entry **phase_entry(struct walk *walk, uint64_t number)
{
    const size_t size = PHASE_NUMBERS * sizeof(struct stats_entry *);
    char *entries = walk->phases.bytes;

    if (!entries && (entries = buffer_reserve(&walk->phases, size)))
        memset(entries, 0, size);
    return entries ? (struct stats_entry **)entries + number % PHASE_NUMBERS : NULL;
}

/* It uses up the list. */
static void note_phases(struct walk *walk, struct shard_list shards, struct stats_entry *entry)
{
    if (entry->cls->count == 0)
        return;
    if ((entry->cls->flags & STATS_HOLDS_PHASE) && phase_entry(walk, entry->values[0]))
        *phase_entry(walk, entry->values[0]) = entry;

    while (shards.count > 0) {
        uint32_t phase = phase_of(shards.items[0]);
        struct phase_part part = {entry, BUFFER_COUNT(void *, &walk->phase_shards), 0};
        size_t left = 0;

        for (size_t i = 0; i < shards.count; i++) {
            if (i > 0 && phase_of(shards.items[i]) != phase)
                shards.items[left++] = shards.items[i];
            else if (phase && ++part.count)
                buffer_add(&walk->phase_shards, &shards.items[i], sizeof(void *));
        }
        if (phase)
            buffer_add(&walk->phase_parts, &part, sizeof part);
        shards.count = left;
    }
}

/* A phase that began during the walk may have no entry. */
static void read_phases(struct walk *walk)
{
    const struct stats_shard **shards = (void *)walk->phase_shards.bytes;

    BUFFER_EACH (const struct phase_part, part, &walk->phase_parts) {
        struct stats_entry **phase =
            walk->phase_shards.failed ? NULL : phase_entry(walk, phase_of(shards[part->first]));

        if (phase && *phase)
            read_twin(walk, (struct shard_list){shards + part->first, part->count}, part->entry,
                      walk->tree, *phase);
    }
}

/* The walk. */

/* `ref` is only a guess, which is harmless. A node's first shard often lies just below it. */
HOT_INLINE void prefetch_node(const struct walk *walk, spool_ref ref)
{
    uintptr_t address = (uintptr_t)walk->reader.view.base + (uintptr_t)ref * SPOOL_WORD;

    for (int line = -2; line <= 1; line++)
        __builtin_prefetch((const void *)(address + line * CACHE_LINE));
}

/* The list starts with the newest child, and siblings tend to be evenly spaced. */
static void push_children(struct walk *walk, const struct stats_node *node)
{
    spool_ref next;

    for (spool_ref ref = FOLLOW(node->first_child); (node = step_to(walk, ref, sizeof *node));
         ref = next) {
        next = FOLLOW(node->next);
        prefetch_node(walk, ref + NODES_AHEAD * (next - ref));
        buffer_add(&walk->pending, &ref, sizeof ref);
    }
}

static spool_ref pop_child(struct walk *walk)
{
    const spool_ref *refs = (const void *)walk->pending.bytes;
    size_t left = (walk->pending.size -= sizeof *refs) / sizeof *refs;

    if (left >= NODES_AHEAD)
        prefetch_node(walk, refs[left - NODES_AHEAD]);
    return refs[left];
}

static void read_node(struct walk *walk, spool_ref ref, struct stats_entry *parent, unsigned depth)
{
    const struct stats_node *node = reader_object_at(&walk->reader, ref, sizeof *node);
    const struct stats_class *cls = node ? reader_class_at(&walk->reader, node->cls) : NULL;
    uint32_t length = node ? node->name_length : 0;

    if (!cls || !reader_object_at(&walk->reader, ref, offsetof(struct stats_node, name) + length) ||
        depth > STATS_DEEPEST) {
        reader_fail(&walk->reader, UCS_ERR_INVALID_PARAM);
        return;
    }

    if (parent && walk->scope.counters_only && (cls->flags & STATS_ONLY_IN_LOGS))
        return;

    struct shard_list shards = list_shards(walk, node, cls);

    if (walk->scope.skips_untouched && (cls->flags & STATS_BY_PERIOD) && shards.count == 0 &&
        !FOLLOW(node->first_child))
        return;

    struct stats_entry *entry = stats_tree_add_span(walk->tree, parent, cls, node->name, length);
    if (!entry) {
        reader_fail(&walk->reader, UCS_ERR_NO_MEMORY);
        return;
    }
    entry->freed = LOAD(node->flags) & NODE_FREED;

    read_row(walk, shards, cls, entry->values);
    read_events(walk, shards, walk->tree, entry);
    if (walk->scope.epochs)
        read_epochs(walk, shards, entry);
    if (!walk->scope.counters_only)
        note_phases(walk, shards, entry);

    size_t floor = walk->pending.size;

    push_children(walk, node);
    while (walk->pending.size > floor)
        read_node(walk, pop_child(walk), entry, depth + 1);
}

static void read_root(struct walk *walk, spool_ref root)
{
    size_t visited_size = walk->reader.view.size / SPOOL_WORD / 8 + 1;

    walk->visited = pages_borrow(visited_size);
    if (!walk->visited)
        reader_fail(&walk->reader, UCS_ERR_NO_MEMORY);
    else if (!step_to(walk, root, sizeof(struct stats_node)))
        reader_fail(&walk->reader, UCS_ERR_INVALID_PARAM);
    else
        read_node(walk, root, NULL, 1);
    read_phases(walk);
    pages_return(walk->visited, visited_size);
}

static ucs_status_t read_tree(const struct spool_view *view, struct stats_scope scope,
                              struct stats_tree *tree)
{
    const struct spool_header *header = (const struct spool_header *)view->base;
    struct clock_reading now = clock_read(header->counts_cycles);
    struct walk walk = {.reader = {.view = *view, .memory = &tree->memory},
                        .scope = scope,
                        .tree = tree,
                        .origin = header->origin};

    walk.ns_per_tick = clock_tick_length(walk.origin, now);
    tree->unix_ns = now.unix_ns;
    walk.series_words_left = 2 * (view->size / SPOOL_WORD);

    if (buffer_reserve(&walk.frequencies, MOST_FREQUENCIES * sizeof(struct stats_frequency)))
        read_root(&walk, scope.top ? scope.top : header->root);
    if (tree->root && !scope.top)
        note_missing(&walk, tree, tree->root, LOAD(header->missed_calls),
                     LOAD(header->untraced_calls));
    if (walk.frequencies.failed || walk.pending.failed || walk.shards.failed ||
        walk.phase_parts.failed || walk.phase_shards.failed || walk.phases.failed)
        reader_fail(&walk.reader, UCS_ERR_NO_MEMORY);

    buffer_free(&walk.frequencies);
    buffer_free(&walk.pending);
    buffer_free(&walk.shards);
    buffer_free(&walk.reader.row);
    buffer_free(&walk.epoch_row);
    buffer_free(&walk.phase_parts);
    buffer_free(&walk.phase_shards);
    buffer_free(&walk.phases);
    return walk.reader.status;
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
        view, (struct stats_scope){.last_epoch = STATS_LATE_EPOCH, .counters_only = true}, tree);
}
