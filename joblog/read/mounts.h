/* Finds the mount that holds a file. The job region lists mounts too, but cuts their paths at a
 * space and has room for only some, so those of the trailer come first. */
#ifndef IOTREE_JOBLOG_READ_MOUNTS_H
#define IOTREE_JOBLOG_READ_MOUNTS_H

#include "base/id_table.h"
#include "joblog/darshan/job_info.h"
#include "stats/tree.h"

/* It starts as zeros, but for the job region's list, which is borrowed. */
struct mounts {
    const struct job_mount *of_job;
    bool as_darshan; /* as in Darshan's tools, /data of that list also holds /database */
    struct id_table by_path;
    size_t longest; /* of those paths */
    struct arena memory;
};

/* Adds the mounts of a process of the trailer. False when memory runs out. */
bool mounts_add(struct mounts *mounts, const struct stats_entry *process);

/* The deepest mount that holds the file with this stored name, or NULL. */
const struct job_mount *mounts_find(const struct mounts *mounts, const char *name);

/* Forgets the trailer's mounts. */
void mounts_free(struct mounts *mounts);

#endif
