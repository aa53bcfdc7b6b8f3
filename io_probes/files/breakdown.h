/* Where a call is counted besides its file's record: in its directory, its mount's latencies, its
 * layer's heatmap, the trace and the stacks. Links lead to those, so that reaching them is no
 * search. Any thread or signal handler may call these; errno is kept. */
#ifndef IOTREE_IO_PROBES_FILES_BREAKDOWN_H
#define IOTREE_IO_PROBES_FILES_BREAKDOWN_H

#include "io_probes/files/record.h"
#include "io_probes/stacks/sampler.h"
#include "stats/histogram.h"
#include "stats/schema/calls.h"
#include "stats/series.h"

/* The links of a record's or a directory's shard. The first leads to its lane's table for that
 * mount, of a latency's shard for each kind of call. A record itself links to its directory. */
enum { LINK_LATENCIES, LINK_HEATMAP };

/* The slow halves of the inline functions below. They give 0 when there is no room. */
spool_ref breakdown_link_directory(struct stats_lane *lane, struct stats_node *record);
spool_ref breakdown_link_latency(struct stats_lane *lane, const struct stats_node *node,
                                 struct stats_shard *shard, enum call_kind kind);
spool_ref breakdown_link_heatmap(struct stats_lane *lane, enum layer_id layer,
                                 const struct stats_node *record, struct stats_shard *shard,
                                 uint64_t now);

/* A call that named a file, and that no record has. It counts in the directory that holds `name`,
 * as for openat; a listing counts in `name` itself. `error` is 0 if it succeeded. */
void breakdown_count_by_name(enum call_kind kind, uint64_t start, int at, const char *name,
                             int error);

/* The same for a call on the descriptor of a record that was looked up under `stamp`. */
void breakdown_count_by_record(enum call_kind kind, uint64_t start, struct stats_node *record,
                               uint64_t stamp, int error);

/* Two processors' counters may differ by a few cycles. */
HOT_INLINE uint64_t ticks_between(uint64_t start, uint64_t end)
{
    return LIKELY(end > start) ? end - start : 0;
}

/* `update` is of a record or a directory. */
HOT_INLINE void breakdown_add_latency(const struct stats_update *update, enum call_kind kind,
                                      uint64_t ticks)
{
    spool_ref table = update->shard->links[LINK_LATENCIES];
    spool_ref ref = LIKELY(table) ? ((const spool_ref *)spool_at(table))[kind] : 0;

    if (UNLIKELY(!ref) &&
        !(ref = breakdown_link_latency(update->lane, update->node, update->shard, kind)))
        return;

    uint64_t *cells = ((struct stats_shard *)spool_at(ref))->cells;

    cpu_local_add(&cells[histogram_bin(ticks)], 1);
    if (UNLIKELY(ticks > cells[LATENCY_MAX]))
        STORE(cells[LATENCY_MAX], ticks);
}

/* `update` is of a directory. */
HOT_INLINE void breakdown_add_to_directory(const struct stats_update *update, enum call_kind kind,
                                           uint64_t calls, uint64_t ticks)
{
    stats_add_after(update, DIRECTORY_OPEN_CALLS_AT, directory_calls_of(kind), calls);
    stats_add_after(update, DIRECTORY_OPEN_TIME_AT, directory_calls_of(kind), ticks);
    breakdown_add_latency(update, kind, ticks);
}

/* A metadata call whose time the record that is being updated has too. */
HOT_INLINE void breakdown_add_call(const struct stats_update *update, enum call_kind kind,
                                   uint64_t start, uint64_t end)
{
    spool_ref directory = FOLLOW(update->node->link);
    struct stats_update there;

    if ((LIKELY(directory) || (directory = breakdown_link_directory(update->lane, update->node))) &&
        LIKELY(stats_update_begin_on(&there, update->lane, spool_at(directory), SECOND_SHELF)))
        breakdown_add_to_directory(&there, kind, 1, ticks_between(start, end));
    stacks_charge(update, kind, 0, ticks_between(start, end));
}

/* A read or write that reached the kernel. */
HOT_INLINE void breakdown_add_transfer(const struct stats_update *update, enum direction direction,
                                       uint64_t bytes, uint64_t start, uint64_t end)
{
    enum call_kind kind = BY_DIRECTION(direction, CALL_READ, CALL_WRITE);

    breakdown_add_latency(update, kind, ticks_between(start, end));
    stacks_charge(update, kind, bytes, ticks_between(start, end));
}

HOT_INLINE void breakdown_add_heat(const struct stats_update *update, enum layer_id layer,
                                   enum direction direction, uint64_t bytes, uint64_t start,
                                   uint64_t end)
{
    spool_ref ref = update->shard->links[LINK_HEATMAP];

    if (LIKELY(ref) ||
        (ref = breakdown_link_heatmap(update->lane, layer, update->node, update->shard, start)))
        stats_timeline_add(update->lane, spool_at(ref), direction, bytes, start, end);
}

/* Bytes of a call that read no clock join those of the last that did. It calls nothing, and needs
 * the shard's link to the heatmap. */
HOT_INLINE void breakdown_add_untimed_heat(const struct stats_update *update,
                                           enum direction direction, uint64_t bytes)
{
    struct stats_shard *heatmap = spool_at(update->shard->links[LINK_HEATMAP]);

    cpu_local_add(&heatmap->cells[direction], bytes);
}

HOT_INLINE bool breakdown_is_traced(const struct stats_node *record)
{
    return UNLIKELY(LOAD(record->flags) & NODE_TRACED);
}

HOT_INLINE void breakdown_trace(const struct stats_update *update, struct stats_event event)
{
    stats_trace(update->lane, update->shard, &event, runtime_settings.trace_limit);
}

#endif
