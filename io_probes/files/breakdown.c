#include "io_probes/files/breakdown.h"

#include "base/names.h"
#include "base/reach.h"
#include "io_probes/files/record.h"
#include "stats/schema/heatmap.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

static PER_PROCESS struct stats_kind failures = {.cls = &failure_class};
static PER_PROCESS struct stats_kind latency_lists = {.cls = &latencies_class};
static PER_PROCESS struct stats_kind latencies = {.cls = &latency_class};
static PER_PROCESS struct stats_kind heatmaps = {.cls = &heatmap_class};

static spool_ref shard_ref(struct stats_lane *lane, struct stats_node *node)
{
    struct stats_shard *shard = is_record(node) ? stats_shard_find_or_add(lane, node) : NULL;

    if (!node)
        spool_count_missed();
    return shard ? spool_ref_of(shard) : 0;
}

static struct stats_node *named(struct stats_lane *lane, struct stats_kind *kind,
                                struct stats_node *parent, const char *name)
{
    struct stats_node *node = stats_node_find(kind, name, strlen(name));

    return node ? node : stats_node_find_or_add(lane, kind, parent, name, strlen(name), NULL);
}

spool_ref breakdown_link_directory(struct stats_lane *lane, struct stats_node *record)
{
    struct stats_node *directory = directory_of_record(lane, record);

    if (!is_record(directory))
        return 0;

    PUBLISH(record->link, spool_ref_of(directory));
    return spool_ref_of(directory);
}

/* A mount links to it. */
static struct stats_node *latency_list_of(struct stats_lane *lane, struct stats_node *mount)
{
    spool_ref known = FOLLOW(mount->link);
    struct stats_node *list =
        known ? spool_at(known) : named(lane, &latency_lists, mount, mount->name);

    if (list && !known)
        PUBLISH(mount->link, spool_ref_of(list));
    return list;
}

/* The lane's own shard of the list, in this period, keeps the table. */
static spool_ref *latency_table_of(struct stats_lane *lane, struct stats_node *list)
{
    struct stats_shard *keeper = stats_shard_at(shard_ref(lane, list));

    if (!keeper || keeper->links[LINK_LATENCIES])
        return keeper ? spool_at(keeper->links[LINK_LATENCIES]) : NULL;

    spool_ref *table = stats_lane_allocate(lane, CALL_KINDS * sizeof *table);

    if (table)
        keeper->links[LINK_LATENCIES] = spool_ref_of(table);
    return table;
}

spool_ref breakdown_link_latency(struct stats_lane *lane, const struct stats_node *node,
                                 struct stats_shard *shard, enum call_kind kind)
{
    struct stats_node *list = latency_list_of(lane, stats_parent(node));
    spool_ref *table = latency_table_of(lane, list);

    if (!table)
        return 0;

    if (!table[kind])
        table[kind] =
            shard_ref(lane, stats_node_child(lane, &latencies, list, call_kind_words[kind]));
    shard->links[LINK_LATENCIES] = spool_ref_of(table);
    return table[kind];
}

/* What is to stay out of the heatmaps goes into one that hangs nowhere and is never sampled, which
 * spares every call a test. */
spool_ref breakdown_link_heatmap(struct stats_lane *lane, enum layer_id layer,
                                 const struct stats_node *record, struct stats_shard *shard,
                                 uint64_t now)
{
    static const char *const names[MODULE_IDS] = {
        [LAYER_POSIX] = "POSIX", [LAYER_STDIO] = "STDIO", [LAYER_MPIIO] = "MPIIO"};
    bool is_shown = (runtime_settings.modules & 1U << MODULE_HEATMAP) && !record_is_system(record);
    spool_ref ref = shard_ref(lane, is_shown ? named(lane, &heatmaps, stats_root(), names[layer])
                                             : named(lane, &heatmaps, NULL, ""));
    struct stats_shard *heatmap = stats_shard_at(ref);

    if (heatmap && !is_shown)
        heatmap->state[TIMELINE_UNTIL] = UINT64_MAX;
    else if (heatmap && !heatmap->series)
        stats_timeline_sample(lane, heatmap, 0, 0, now, now);
    return shard->links[LINK_HEATMAP] = ref;
}

static void add_failure(struct stats_lane *lane, struct stats_node *directory, enum call_kind kind,
                        int error, uint64_t ticks)
{
    const char *word = error_name(error);
    struct stats_update update;
    char name[48];

    stpcpy(stpcpy(stpcpy(name, call_kind_words[kind]), " "), word ? word : "E?");

    directory = stats_stand_in_for(lane, directory);
    if (!directory)
        return;

    struct stats_node *failure = stats_node_child(lane, &failures, directory, name);

    if (!failure) {
        spool_count_missed();
    } else if (stats_update_begin(&update, lane, failure)) {
        stats_add(&update, FAILURE_CALLS_AT, 1);
        stats_add(&update, FAILURE_TIME_AT, ticks);
    }
}

static void add_unrecorded(struct stats_lane *lane, struct stats_node *directory,
                           enum call_kind kind, uint64_t ticks, int error)
{
    struct stats_update update;

    if (!is_record(directory) || !stats_update_begin(&update, lane, directory))
        return;

    if (kind < METADATA_KIND_COUNT) {
        breakdown_add_to_directory(&update, kind, 1, ticks);
        stats_add(&update, DIRECTORY_UNRECORDED_TIME_AT, ticks);
        stacks_charge(&update, kind, (uint64_t)error, ticks);
    }
    if (error)
        add_failure(lane, directory, kind, error, ticks);
}

/* The kernel may refuse a call for its flags, or a link for its other name, before it reads this
 * one, which then may be a bad pointer or have no end. A utimensat that changes nothing even
 * succeeds without reading it. */
static bool is_readable(enum call_kind kind, const char *name, int error)
{
    bool was_looked_up = error == ENOENT || error == ENOTDIR || error == EEXIST;

    if (!name || error == EFAULT || error == EBADF)
        return false;
    if (error ? was_looked_up && kind != CALL_LINK : kind != CALL_ATTRIBUTE)
        return true;
    return reach_has_text(&(struct reach){0}, name) && strnlen(name, PATH_MAX) < PATH_MAX;
}

void breakdown_count_by_name(enum call_kind kind, uint64_t start, int at, const char *name,
                             int error)
{
    uint64_t ticks = ticks_between(start, call_end(start));
    struct stats_lane *lane = runtime_enter();

    if (!lane)
        return;

    if (!is_readable(kind, name, error))
        at = AT_FDCWD, name = "";
    add_unrecorded(lane, directory_of_name(lane, at, name, kind == CALL_LISTING), kind, ticks,
                   error);
    stats_lane_leave(lane);
}

void breakdown_count_by_record(enum call_kind kind, uint64_t start, struct stats_node *record,
                               uint64_t stamp, int error)
{
    uint64_t ticks = ticks_between(start, call_end(start));
    struct stats_lane *lane = record ? runtime_enter() : NULL;

    if (!lane)
        return;

    if (stamp == ~lane->generation)
        add_unrecorded(lane, directory_of_record(lane, record), kind, ticks, error);
    stats_lane_leave(lane);
}
