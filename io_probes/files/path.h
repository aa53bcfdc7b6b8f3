/* One spelling for each file: absolute, and with no ".", ".." or symbolic link among its
 * directories. Every function needs the lane held; its scratch memory holds the results. */
#ifndef IOTREE_IO_PROBES_FILES_PATH_H
#define IOTREE_IO_PROBES_FILES_PATH_H

#include "base/affix.h"
#include "io_probes/subject.h"
#include "stats/lane.h"

#include <linux/limits.h>
#include <string.h>

/* The last component given to a file that never had one (O_TMPFILE, tmpfile). */
#define UNNAMED_FILE "<unnamed>"

struct path {
    const char *text; /* ends with a NUL */
    size_t length;
};

/* `joined` is filled from its end, so in this order short paths touch two pages of a lane. */
struct path_scratch {
    char from_kernel[PATH_MAX];
    char joined[2 * PATH_MAX];
    char resolved[PATH_MAX];
};

_Static_assert(sizeof(struct path_scratch) <= LANE_SCRATCH_SIZE, "it fits in a lane");

static inline struct path_scratch *path_scratch(struct stats_lane *lane)
{
    return (struct path_scratch *)lane->scratch;
}

/* When this thread's latest call that names a file began, in ticks. */
extern INTERNAL THREAD_LOCAL uint64_t path_asked_at;

/* The functions that give a path give false if it is too long or the kernel won't tell. */
bool path_of_working_directory(struct stats_lane *lane, struct path *path);
bool path_of_descriptor(struct stats_lane *lane, int fd, struct path *path);

/* Appends "/" and `name`, just as it is spelled. */
bool path_join(struct stats_lane *lane, struct path *path, const char *name);

/* Gives an absolute path its one spelling. Directories that were seen before cost no system call.
 */
bool path_resolve(struct stats_lane *lane, struct path *path);

/* The same for a directory, whose own name may be a link. Here the text needn't end with a NUL. */
bool path_resolve_directory(struct stats_lane *lane, struct path *path);

/* Whether there is a file of this name, and its last component is no link. Needs no lane. */
bool path_is_no_link(const char *name);

/* To MPI-IO "ufs:data" is the file "data", unless it took the whole for a name. Needs no lane. */
const char *path_without_driver(const char *name);

/* The working directory, or its name, may have changed. Needs no lane. */
void path_working_directory_changed(void);

/* This thread is to ask for it anew. Needs no lane. */
void path_forget_working_directory(void);

/* From now on libc may change it without our seeing. Needs no lane. */
void path_working_directory_wanders(void);

#endif
