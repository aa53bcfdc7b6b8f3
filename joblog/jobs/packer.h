/* Moves the spools of ended programs into their job's pack (joblog/jobs/pack.h) while the job runs.
 * A folder has one packer, and a packer has one user at a time. */
#ifndef IOTREE_JOBLOG_JOBS_PACKER_H
#define IOTREE_JOBLOG_JOBS_PACKER_H

#include "base/buffer.h"

#include <time.h>

/* All zeros but for `path` is a new one. */
struct packer {
    const char *path; /* of the folder */
    bool has_stopped;
    double pause;
    struct timespec folder_changed;

    size_t size;              /* of the pack, in words */
    struct buffer dictionary; /* its start, which later entries refer to */
    uint32_t *places;         /* there, by a hash of two words */
    struct buffer entry;
    struct buffer extents;
};

/* Does a few milliseconds' work. Gives the seconds until the next round is due. */
double packer_round(struct packer *packer);
void packer_free(struct packer *packer);

#endif
