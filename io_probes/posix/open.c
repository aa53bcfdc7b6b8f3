/* open, creat and the mkstemp family. */
#include "io_probes/interpose.h"
#include "io_probes/posix/shared.h"

#include <fcntl.h>
#include <stdarg.h>

enum { TEMPORARY_MODE = 0600 };

static bool is_unnamed(int flags)
{
    return (flags & O_TMPFILE) == O_TMPFILE;
}

static bool takes_mode(int flags)
{
    return (flags & O_CREAT) || is_unnamed(flags);
}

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
        if (takes_mode(flags) && mode)
            stats_set(&update, POSIX_MODE_AT, mode);
    }
}

int posix_count_open(uint64_t start, int fd, struct place place, int flags, mode_t mode)
{
    uint64_t end = clock_ticks();

    if (fd < 0) {
        breakdown_count_by_name(CALL_OPEN, start, place.at, place.name, errno);
        return fd;
    }

    descriptor_forget(fd);

    struct stats_lane *lane = runtime_enter();
    if (!lane)
        return fd;

    struct stats_node *node = is_unnamed(flags)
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
    uint64_t end = clock_ticks();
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

INTERPOSE(int, openat2, (int at, const char *path, const uint64_t *how, size_t size))
{
    uint64_t start = record_clock();

    return posix_count_open_how(start, REAL(openat2)(at, path, how, size), (struct place){at, path},
                                how);
}

#define OPEN_WITH_MODE(name, directory, parameters, ...)                       \
    INTERPOSE(int, name, parameters)                                           \
    {                                                                          \
        va_list list;                                                          \
                                                                               \
        va_start(list, flags);                                                 \
        mode_t mode = takes_mode(flags) ? va_arg(list, mode_t) : 0;            \
        va_end(list);                                                          \
                                                                               \
        uint64_t start = record_clock();                                       \
        return posix_count_open(start, REAL(name)(__VA_ARGS__, mode),          \
                                (struct place){directory, path}, flags, mode); \
    }

#define OPENING(name, directory, flags, mode, parameters, arguments)                          \
    INTERPOSE(int, name, parameters)                                                          \
    {                                                                                         \
        uint64_t start = record_clock();                                                      \
        return posix_count_open(start, REAL(name) arguments, (struct place){directory, path}, \
                                flags, mode);                                                 \
    }

#define OPEN(name) OPEN_WITH_MODE(name, AT_FDCWD, (const char *path, int flags, ...), path, flags)
#define OPEN_AT(name) \
    OPEN_WITH_MODE(name, at, (int at, const char *path, int flags, ...), at, path, flags)
#define OPEN_CHECKED(name) \
    OPENING(name, AT_FDCWD, flags, 0, (const char *path, int flags), (path, flags))
#define OPEN_AT_CHECKED(name) \
    OPENING(name, at, flags, 0, (int at, const char *path, int flags), (at, path, flags))
#define CREATE(name) \
    OPENING(name, AT_FDCWD, O_CREAT, mode, (const char *path, mode_t mode), (path, mode))
#define TEMPORARY(name, flags, parameters, arguments)                                 \
    OPENING(name, AT_FDCWD, (flags) | O_CREAT, TEMPORARY_MODE, parameters, arguments) \
    OPENING(name##64, AT_FDCWD, (flags) | O_CREAT, TEMPORARY_MODE, parameters, arguments)

OPEN(open)
OPEN(open64)
OPEN(__open)
OPEN(__open64)
OPEN_AT(openat)
OPEN_AT(openat64)
OPEN_CHECKED(__open_2)
OPEN_CHECKED(__open64_2)
OPEN_AT_CHECKED(__openat_2)
OPEN_AT_CHECKED(__openat64_2)
CREATE(creat)
CREATE(creat64)
TEMPORARY(mkstemp, 0, (char *path), (path))
TEMPORARY(mkstemps, 0, (char *path, int suffix), (path, suffix))
TEMPORARY(mkostemp, flags, (char *path, int flags), (path, flags))
TEMPORARY(mkostemps, flags, (char *path, int suffix, int flags), (path, suffix, flags))
