/* The mounts of a digest. Lanes keep their totals apart by mount, and a mount links to its
 * latencies, so no file is looked at. */
#include "stats/histogram.h"
#include "stats/schema/calls.h"
#include "transport/draft.h"

/* The last takes all mounts past the limit. A mount's slot is its number, so that it goes by the
 * same name in every digest, whoever takes it. */
enum { SLOTS = LIVE_MOST_MOUNTS + 1 };

struct slot {
    const struct stats_node *mount; /* NULL while it is free */
    uint64_t load[LIVE_LOAD_COUNTERS_COUNT];
    uint64_t (*latencies)[LATENCY_COUNTERS_COUNT]; /* for each live kind, in ticks; may be NULL */
    uint64_t durations[LIVE_KINDS][LIVE_DURATION_COUNTERS_COUNT];
};

/* NULL if there is no such node. */
static struct slot *slot_of(struct draft *draft, struct slot *slots, spool_ref ref)
{
    const struct stats_node *mount = reader_node_at(&draft->digest->reader, ref);

    if (!mount)
        return NULL;

    uint64_t number = LOAD(mount->state[MOUNT_STATE_NUMBER]);
    struct slot *slot = &slots[MIN(number, SLOTS - 1)];

    slot->mount = mount;
    return slot;
}

static void read_totals(struct draft *draft, struct slot *slots, const struct reader_class *known)
{
    const struct stats_class *stored = known->cls;
    const struct stats_class *ours =
        live_load_includes(stored->name) ? draft->wishes->find_class(stored->name) : NULL;
    uint64_t *row = ours && stats_class_equal(ours, stored)
                        ? stats_tree_allocate(draft->tree, ours->count * sizeof *row)
                        : NULL;
    const struct spool_totals *totals = NULL;

    for (size_t steps = 0;
         row && (totals = reader_next_totals(&draft->digest->reader, known, totals, &steps));) {
        struct slot *slot = slot_of(draft, slots, totals->parent);

        if (!slot)
            continue;

        for (uint32_t i = 0; i < ours->count; i++)
            row[i] = LOAD(totals->values[i]);
        live_load_add(slot->load, ours, row);
    }
}

static enum live_kind kind_of(const struct stats_node *latency)
{
    enum live_kind kind = 0;

    while (kind < LIVE_METADATA &&
           (latency->name_length != strlen(live_kind_words[kind]) ||
            memcmp(latency->name, live_kind_words[kind], strlen(live_kind_words[kind])) != 0))
        kind++;
    return kind;
}

static void read_latencies(struct draft *draft, struct slot *slot)
{
    struct reader *reader = &draft->digest->reader;
    const struct stats_node *node = reader_node_at(reader, FOLLOW(slot->mount->link));
    spool_ref ref = node ? FOLLOW(node->first_child) : 0;

    if (!slot->latencies)
        slot->latencies = stats_tree_allocate(draft->tree, LIVE_KINDS * sizeof *slot->latencies);

    for (int i = 0; slot->latencies && i < CALL_KINDS && (node = reader_node_at(reader, ref));
         i++) {
        const struct stats_class *cls = reader_class_at(reader, node->cls);

        if (cls && cls->count == LATENCY_COUNTERS_COUNT)
            reader_merge_node(reader, node, cls, slot->latencies[kind_of(node)]);
        ref = FOLLOW(node->next);
    }
}

static void fill_buckets(uint64_t *row, const uint64_t *bins, double ns_per_tick)
{
    double ticks = histogram_sum(bins);
    uint64_t shorter = 0;

    for (uint32_t i = 0; i <= OVER_10_S && ticks > 0; i++) {
        double bound = i < OVER_10_S ? (double)live_bucket_ns[i] / ns_per_tick : 0x1p63;

        row[i] = histogram_count_under(bins, bound) - shorter;
        shorter += row[i];
    }
    row[TOOK_ABOUT] = clock_ticks_to_ns((uint64_t)MIN(ticks, 0x1p63), ns_per_tick);
}

static void convert_times(struct slot *slot, double ns_per_tick)
{
    for (uint32_t i = 0; i < LIVE_LOAD_COUNTERS_COUNT; i++)
        if (live_load_class.counters[i].unit == STATS_DURATION)
            slot->load[i] = clock_ticks_to_ns(slot->load[i], ns_per_tick);

    for (enum live_kind kind = 0; slot->latencies && kind < LIVE_KINDS; kind++)
        fill_buckets(slot->durations[kind], slot->latencies[kind], ns_per_tick);
}

/* Takes out of a row what the filter doesn't select, and marks the counters that have values. False
 * if none has. */
static bool keep_selected(struct draft *draft, const struct stats_class *cls, uint64_t *row,
                          uint64_t *is_kept)
{
    bool has_any = false;

    for (uint32_t i = 0; i < cls->count; i++) {
        if (row[i] && !draft_selects(draft, cls, i))
            row[i] = 0;
        is_kept[i] |= row[i];
        has_any |= row[i] != 0;
    }
    return has_any;
}

/* All entries of a class share one list of counters, which has those that any of them needs. */
static void add_entries(struct draft *draft, struct slot *slots)
{
    uint64_t in_loads[LIVE_LOAD_COUNTERS_COUNT] = {0};
    uint64_t in_durations[LIVE_DURATION_COUNTERS_COUNT] = {0};
    bool has_durations[SLOTS][LIVE_KINDS];
    bool has_load[SLOTS];

    for (size_t at = 0; at < SLOTS; at++) {
        has_load[at] = keep_selected(draft, &live_load_class, slots[at].load, in_loads);
        for (enum live_kind kind = 0; kind < LIVE_KINDS; kind++)
            has_durations[at][kind] = keep_selected(draft, &live_durations_class,
                                                    slots[at].durations[kind], in_durations);
    }

    const struct stats_class *load_class = draft_terse_class(draft, &live_load_class, in_loads);
    const struct stats_class *durations_class =
        draft_terse_class(draft, &live_durations_class, in_durations);

    for (size_t at = 0; at < SLOTS; at++) {
        if (!has_load[at])
            continue;

        const char *name = at < LIVE_MOST_MOUNTS ? slots[at].mount->name : LIVE_OTHERS;
        size_t length = at < LIVE_MOST_MOUNTS ? slots[at].mount->name_length : strlen(name);
        struct stats_entry *load =
            stats_tree_add_span(draft->tree, draft_section(draft, &live_mounts_class, ""),
                                load_class, name, MIN(length, LIVE_LONGEST_MOUNT));

        draft_fill(load, in_loads, slots[at].load);
        for (enum live_kind kind = 0; kind < LIVE_KINDS; kind++)
            if (has_durations[at][kind])
                draft_fill(
                    stats_tree_add(draft->tree, load, durations_class, live_kind_words[kind]),
                    in_durations, slots[at].durations[kind]);
    }
}

void draft_add_loads(struct draft *draft)
{
    struct digest *digest = draft->digest;
    struct slot *slots = stats_tree_allocate(draft->tree, SLOTS * sizeof *slots);
    spool_ref mount;

    if (!slots)
        return;

    for (const struct reader_class *known = digest->reader.classes; known; known = known->next)
        if (known->cls)
            read_totals(draft, slots, known);

    for (size_t place = 0; (mount = busy_files_mount(&digest->busy, place)); place++) {
        struct slot *slot = slot_of(draft, slots, mount);

        if (slot)
            read_latencies(draft, slot);
    }

    for (size_t at = 0; at < SLOTS; at++)
        convert_times(&slots[at], draft->ns_per_tick);
    add_entries(draft, slots);
}
