/* The private folder that takes the spools of one job: SPOOL_DIR/iotree-UID/job-PLACE-PID-RANDOM.
 * Nothing here calls malloc or a function that the probes count. */
#ifndef IOTREE_JOBLOG_JOBS_FOLDER_H
#define IOTREE_JOBLOG_JOBS_FOLDER_H

#include "base/listing.h"

#include <sys/types.h>

#define HOME_PREFIX "iotree-"
#define JOB_FOLDER_PREFIX "job-"

/* Of a folder that is being removed. */
#define DONE_FOLDER_PREFIX "done-"

/* Stands for the folder of a job that could have none, so that its processes don't try again. */
#define NO_JOB_FOLDER "/dev/null"

enum { JOB_FOLDER_PLACES = 3 };

/* Adds the absolute path of the folder that holds this user's jobs. */
void job_folder_add_home(struct buffer *path, const char *spool_dir);

/* The same from the path of a job's folder. */
void job_folder_add_home_of(struct buffer *path, const char *folder);

/* Anyone can plant something of a given name in a shared place. NULL if it is ours alone. */
const char *job_folder_distrust(const char *path);

/* Where jobs are kept, in the order in which they are tried. Gives their number. */
size_t job_folder_places(const char *spool_dir, const char *places[JOB_FOLDER_PLACES]);

/* Makes a new, empty one, and adds its path. Gives NULL, or why it can't. */
const char *job_folder_create(struct buffer *path, const char *spool_dir, bool is_tended);

/* Makes one again that was removed, with the folders above it. */
bool job_folder_recreate(const char *path);

/* For a process that misses its job's folder: if `iotree run` is there to put it back, waits a
 * moment for that. True if it is back. */
bool job_folder_await(const char *path);

/* The process that made it, by its name; 0 if that is no job's. */
pid_t job_folder_maker(const char *path);

/* Whether it was made in this very file system. If so and it is missing, its job has ended. */
bool job_folder_is_local(const char *path);

/* Its path is gone at once, and then all that it held. Gives 0 or an error number. */
int job_folder_remove(const char *path);

/* Asks every live process of the job but one to dump its tree. */
void job_folder_request_dumps(const char *path, pid_t except);

#endif
