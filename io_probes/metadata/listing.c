/* Listing a directory. Opening it counts as one listing, and reading it adds entries and time. */
#include "io_probes/calls/listing.h"
#include "io_probes/interpose.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>

/* How glibc's DIR has begun for decades. */
struct directory_stream {
    int fd;
    int lock;
    size_t room;
    size_t held;
    size_t used;
};

/* libc opened the descriptor by a call of its own. Naming it now spares asking the kernel. */
static void name_descriptor(int fd, const char *path)
{
    descriptor_forget(fd);

    struct stats_lane *lane = runtime_enter();
    if (!lane)
        return;

    struct stats_node *record = record_of_path(lane, LAYER_POSIX, AT_FDCWD, path, fd);

    if (record != RECORD_MISSED)
        descriptor_bind(fd, record, (struct description){.epoch = ASK_THE_KERNEL});
    stats_lane_leave(lane);
}

INTERPOSE(DIR *, opendir, (const char *path))
{
    uint64_t start = record_clock();
    DIR *stream = COUNTED(opendir)(path);

    if (!stream) {
        breakdown_count_by_name(CALL_LISTING, start, AT_FDCWD, path, errno);
        return NULL;
    }

    uint64_t end = clock_ticks();

    name_descriptor(dirfd(stream), path);

    struct listing listing = listing_on(dirfd(stream));

    listing_count_call(listing, start + (clock_ticks() - end), 1, 0);
    return stream;
}

INTERPOSE(DIR *, fdopendir, (int fd))
{
    uint64_t start = record_clock();
    DIR *stream = COUNTED(fdopendir)(fd);

    if (stream)
        listing_count_call(listing_on(fd), start, 1, 0);
    return stream;
}

/* A number is forgotten before it is closed: afterwards another thread may already have it. */
INTERPOSE(int, closedir, (DIR * stream))
{
    int fd = stream ? dirfd(stream) : -1;
    struct listing listing =
        descriptor_is_known(descriptor_at(fd)) ? listing_on(fd) : (struct listing){0};

    descriptor_forget(fd);

    uint64_t start = clock_ticks();
    int result = COUNTED(closedir)(stream);

    listing_count_call(listing, start, 0, 0);
    return result;
}

/* Whether the next entry is in libc's buffer, so that the call isn't worth timing. */
HOT_INLINE bool has_entry_ready(const DIR *stream)
{
    const struct directory_stream *inside = (const void *)stream;

    return LOAD(inside->used) < LOAD(inside->held);
}

/* It gives `entry`. */
static OUT_OF_LINE void *count_entry(DIR *stream, uint64_t start, void *entry)
{
    listing_count_call(listing_on(dirfd(stream)), start, 0, entry != NULL);
    return entry;
}

static OUT_OF_LINE void *read_timed(void *(*next)(DIR *), DIR *stream)
{
    uint64_t start = record_clock();

    return count_entry(stream, start, next(stream));
}

HOT_INLINE void *read_entry(void *(*next)(DIR *), DIR *stream)
{
    if (UNLIKELY(!has_entry_ready(stream)))
        return read_timed(next, stream);

    void *entry = next(stream);
    int fd = ((const struct directory_stream *)stream)->fd;

    return LIKELY(entry && listing_try_to_count_entry(fd)) ? entry : count_entry(stream, 0, entry);
}

#define READS_ENTRY(name)                                              \
    INTERPOSE(void *, name, (DIR * stream))                            \
    {                                                                  \
        return read_entry(COUNTED(name), stream);                      \
    }                                                                  \
    INTERPOSE(int, name##_r, (DIR * stream, void *room, void **entry)) \
    {                                                                  \
        uint64_t start = has_entry_ready(stream) ? 0 : record_clock(); \
        int error = COUNTED(name##_r)(stream, room, entry);            \
                                                                       \
        count_entry(stream, start, error ? NULL : *entry);             \
        return error;                                                  \
    }

READS_ENTRY(readdir)
READS_ENTRY(readdir64)

INTERPOSE(ssize_t, getdents64, (int fd, void *entries, size_t room))
{
    uint64_t start = record_clock();
    ssize_t size = COUNTED(getdents64)(fd, entries, room);

    listing_count_entries(start, fd, entries, size);
    return size;
}

/* Its entries are those that the program's filter let through. */
static void count_scanned(int at, const char *path, uint64_t entries)
{
    struct stats_lane *lane = runtime_enter();
    struct stats_update update;

    if (!lane)
        return;

    struct stats_node *directory = directory_of_name(lane, at, path, true);

    if (is_record(directory) && stats_update_begin(&update, lane, directory))
        stats_add(&update, DIRECTORY_LISTED_ENTRIES_AT, entries);
    stats_lane_leave(lane);
}

#define SCANS(name, at, parameters, arguments)                                          \
    INTERPOSE(int, name, parameters)                                                    \
    {                                                                                   \
        uint64_t start = record_clock();                                                \
        int result = COUNTED(name) arguments;                                           \
                                                                                        \
        breakdown_count_by_name(CALL_LISTING, start, at, path, result < 0 ? errno : 0); \
        if (result > 0)                                                                 \
            count_scanned(at, path, (uint64_t)result);                                  \
        return result;                                                                  \
    }

#define SCANDIR(name)                                                                             \
    SCANS(scandir##name, AT_FDCWD, (const char *path, void *list, void *filter, void *order),     \
          (path, list, filter, order))                                                            \
    SCANS(scandirat##name, at, (int at, const char *path, void *list, void *filter, void *order), \
          (at, path, list, filter, order))

SCANDIR()
SCANDIR(64)
