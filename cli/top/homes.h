/* Finds the job folders on this machine. A user's *home* is the folder iotree-UID that holds
 * theirs. Root gets everybody's, so nothing in a home is trusted: no link is followed, only regular
 * files are read, and a folder must be private to the user whose number its home has. */
#ifndef IOTREE_CLI_TOP_HOMES_H
#define IOTREE_CLI_TOP_HOMES_H

#include "joblog/jobs/manifest.h"

/* Calls `found` for what is named as a job's folder, and counts the other users' homes that it
 * refuses. `own_home` is as job_folder_add_home gives it. Gives why that can't be read, or NULL. */
const char *homes_list(const char *own_home, void (*found)(const char *path, uid_t owner),
                       size_t *refused);

/* A descriptor of such a folder, or -1. */
int homes_open_folder(const char *path, uid_t owner);

/* False if it has no sound one. The caller frees the manifest in either case. */
bool homes_read_manifest(struct manifest *manifest, int folder);

#endif
