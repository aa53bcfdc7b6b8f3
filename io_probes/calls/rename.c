#include "io_probes/calls/shared.h"
#include "io_probes/files/mount.h"
#include "stats/schema/record_id.h"

#include <sys/stat.h>

static bool reach_record(struct stats_update *update, struct stats_lane *lane,
                         struct stats_node *node)
{
    return is_record(node) && stats_update_begin(update, lane, node) &&
           stats_update_reach(update, POSIX_RENAME_SOURCES_AT);
}

static uint64_t id_of(const struct stats_node *node)
{
    return is_record(node) ? record_id(node->name, node->name_length) : 0;
}

static void note_new_name(const struct stats_update *source, uint64_t target, uint64_t end)
{
    uint64_t earlier = *stats_cell(source, POSIX_RENAMED_TO_AT);

    stats_set(source, POSIX_RENAMED_TO_AT,
              earlier && earlier != target ? RENAMED_TO_SEVERAL : target);
    stats_set(source, POSIX_RENAME_TIMESTAMP_AT, end);
}

static void count_rename(uint64_t start, struct place from, struct place to)
{
    uint64_t end = call_end(start);
    struct stats_lane *lane = runtime_enter();
    struct stats_update update;
    struct inode_facts facts = {0};

    if (!lane)
        return;

    struct stats_node *source = record_of_path(lane, LAYER_POSIX, from.at, from.name, -1);
    struct stats_node *target = record_of_path(lane, LAYER_POSIX, to.at, to.name, -1);

    if (reach_record(&update, lane, source)) {
        stats_add(&update, POSIX_RENAME_SOURCES_AT, 1);
        note_new_name(&update, id_of(target), end);
        posix_add_meta_time(&update, start, end);
        breakdown_add_call(&update, CALL_RENAME, start, end);
    }
    if (reach_record(&update, lane, target)) {
        posix_note_alignments(&update);
        stats_add(&update, POSIX_RENAME_TARGETS_AT, 1);
        if (!*stats_cell(&update, POSIX_RENAMED_FROM_AT))
            stats_set(&update, POSIX_RENAMED_FROM_AT, id_of(source));
    }
    stats_lane_leave(lane);

    if (!inode_inspect(to.at, to.name, &facts) || facts.type == S_IFDIR)
        record_directory_renamed();
}

void posix_count_rename(uint64_t start, struct place from, struct place to, long result)
{
    if (result == 0)
        count_rename(start, from, to);
    else
        breakdown_count_by_name(CALL_RENAME, start, from.at, from.name, errno);
}
