/* Holds on to what a running job has in its folder, and puts it back if something removes it, as
 * systemd does with a user's files in /dev/shm at logout. A removed spool goes on being written
 * through its mapping, so an open descriptor is all that it takes to lose nothing of it.
 *
 * It calls malloc, and has one user at a time. */
#ifndef IOTREE_JOBLOG_JOBS_KEEPER_H
#define IOTREE_JOBLOG_JOBS_KEEPER_H

#include "base/id_table.h"
#include "base/listing.h"
#include "joblog/jobs/manifest.h"

/* All zeros but for the first two is a new one. */
struct keeper {
    const char *path;
    struct manifest_head *manifest; /* as manifest_hold gave it; it stays at that address */

    struct folder_watch watch;
    struct id_table kept; /* by the hash of their names */
    unsigned removals;
};

/* Puts the folder back if it is gone, without its spools for now. Takes hold of what is new in it,
 * and adds those names to `news`. */
void keeper_look(struct keeper *keeper, struct buffer *news);

/* The descriptor by which it holds the manifest, or -1. */
int keeper_manifest_descriptor(const struct keeper *keeper);

/* For a file that was removed on purpose. */
void keeper_let_go(struct keeper *keeper, const char *name);

/* When the job has ended: puts back all that is missing, with a note of the removal for the log,
 * and frees the keeper. */
void keeper_finish(struct keeper *keeper);

#endif
