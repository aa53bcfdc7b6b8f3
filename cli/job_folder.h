/* The private folder that takes the spools of one job: SPOOL_DIR/iotree-UID/job-XXXXXX. */
#ifndef IOTREE_CLI_JOB_FOLDER_H
#define IOTREE_CLI_JOB_FOLDER_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

struct job_folder {
    char path[PATH_MAX]; /* absolute, since programs change their directory */
};

/* Makes a new, empty one; or says on stderr why it can't. */
bool job_folder_create(struct job_folder *folder, const char *spool_dir);

/* Removes it with all that it holds; or says on stderr why it can't. */
void job_folder_remove(const struct job_folder *folder);

/* Asks every live process of the job but one to dump its tree. */
void job_folder_request_dumps(const struct job_folder *folder, pid_t except);

#endif
