/* What a job asked of the file systems, in the few figures by which a site compares its jobs. */
#ifndef IOTREE_JOBLOG_ANALYSIS_LOAD_H
#define IOTREE_JOBLOG_ANALYSIS_LOAD_H

#include "joblog/analysis/usage.h"

/* In place of a mount: for the system prefixes, which have time but no bytes or calls here; and for
 * names that are on none, such as the standard streams. */
#define SYSTEM_MOUNT "<system>"
#define NO_MOUNT "<none>"

struct load {
    double rank_hours; /* in I/O */
    uint64_t bytes[DIRECTIONS];
    uint64_t metadata_calls;
};

struct mount_load {
    const char *path; /* it belongs to the reader */
    const char *type; /* "" if it isn't known */
    struct load load;
};

/* All zeros is a job without I/O. The mounts add up to the total. */
struct job_load {
    struct load total;
    struct buffer mounts; /* of struct mount_load, most rank-hours first */
};

/* Of a usage whose wall time has been spread. False when memory runs out. */
bool load_find(struct job_load *load, const struct usage *usage, const struct call_profile *calls);
void load_free(struct job_load *load);

/* The `path` of the mount_load that holds a file or a directory. */
const char *load_mount_of(const struct usage *usage, const char *path);

#endif
