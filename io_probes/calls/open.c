#include "io_probes/calls/shared.h"

static struct description description_for(int flags)
{
    bool appends = flags & O_APPEND;

    return (struct description){.epoch = appends ? ASK_THE_KERNEL : LOAD(sharing_epoch),
                                .appends = appends};
}

HOT_INLINE void add_open(struct stats_lane *lane, struct stats_node *node, uint64_t start,
                         uint64_t end, int flags, mode_t mode)
{
    struct stats_update update;

    if (is_record(node) && stats_update_begin(&update, lane, node)) {
        posix_add_open(&update, start, end);
        breakdown_add_call(&update, CALL_OPEN, start, end);
        posix_restart_pattern(&update);
        if (open_takes_mode(flags) && mode)
            stats_set(&update, POSIX_MODE_AT, mode);
    }
}

int posix_count_open(uint64_t start, int fd, struct place place, int flags, mode_t mode)
{
    uint64_t end = call_end(start);

    if (fd < 0) {
        breakdown_count_by_name(CALL_OPEN, start, place.at, place.name, errno);
        return fd;
    }

    descriptor_forget_inline(fd);

    struct stats_lane *lane = runtime_enter();
    if (!lane)
        return fd;

    struct stats_node *node = open_is_unnamed(flags)
                                  ? record_of_descriptor(lane, LAYER_POSIX, fd)
                                  : record_of_path(lane, LAYER_POSIX, place.at, place.name, fd);

    if (node != RECORD_MISSED)
        descriptor_bind(fd, node, description_for(flags));
    add_open(lane, node, start, end, flags, mode);
    stats_lane_leave(lane);
    return fd;
}

struct stats_node *posix_count_open_by_name(uint64_t start, struct place place, int flags,
                                            mode_t mode)
{
    uint64_t end = call_end(start);
    struct stats_lane *lane = runtime_enter();

    if (!lane)
        return NULL;

    struct stats_node *node = record_of_path(lane, LAYER_POSIX, place.at, place.name, -1);

    add_open(lane, node, start, end, flags, mode);
    stats_lane_leave(lane);
    return is_record(node) ? node : NULL;
}

int posix_count_open_how(uint64_t start, int fd, struct place place, const uint64_t *how)
{
    enum { FLAGS, MODE };

    if (fd < 0)
        return posix_count_open(start, fd, place, 0, 0);
    return posix_count_open(start, fd, place, (int)how[FLAGS], (mode_t)how[MODE]);
}
