/* A stat counts in the record of a regular file, and else only by directory. */
#include "io_probes/calls/shared.h"

#include <sys/stat.h>

static void count_stat(uint64_t start, int at, const char *name)
{
    uint64_t end = call_end(start);
    bool is_named = name && *name;
    struct stats_node *node = is_named ? NULL : fd_call_begin(at).node;
    struct stats_lane *lane = runtime_enter();
    struct stats_update update;

    if (!lane)
        return;

    if (is_named)
        node = record_of_path(lane, LAYER_POSIX, at, name, -1);
    if (is_record(node) && stats_update_begin(&update, lane, node)) {
        stats_add(&update, POSIX_STATS_AT, 1);
        posix_add_meta_time(&update, start, end);
        breakdown_add_call(&update, CALL_STAT, start, end);
    }
    stats_lane_leave(lane);
}

/* A descriptor that isn't known yet is most likely a pipe or a terminal, and not worth naming. */
static void count_without_record(uint64_t start, int at, const char *name, int error)
{
    const struct descriptor *descriptor = descriptor_at(at);

    if (name && (error || *name))
        breakdown_count_by_name(CALL_STAT, start, at, name, error);
    else if (descriptor_is_known(descriptor))
        breakdown_count_by_record(CALL_STAT, start, LOAD(descriptor->node), current_stamp(), error);
}

void posix_count_stat(uint64_t start, struct place place, mode_t mode, long result)
{
    if (S_ISREG(mode))
        count_stat(start, place.at, place.name);
    else
        count_without_record(start, place.at, place.name, result ? errno : 0);
}
