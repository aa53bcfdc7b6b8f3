/* Turns job folders into logs, and removes them. docs/recovery.md tells which logs there are. */
#ifndef IOTREE_JOBLOG_JOBS_FINISH_H
#define IOTREE_JOBLOG_JOBS_FINISH_H

#include "base/buffer.h"

/* All zeros before the first call; later ones add to it. */
struct finish_result {
    struct buffer logs; /* strings (base/listing.h): the jobs' logs, without epochs' or late ones */
    struct buffer problem; /* the last failure, as a sentence */
    bool is_follower;      /* the folder is that of a rank other than 0 */
};

/* `folders` are strings: one, or several of one MPI job. `log_dir` overrides their manifests',
 * unless it is NULL. It waits for anyone else who is finishing them, and passes over those that are
 * gone. If it gives false, they are as they were. */
bool job_finish(const struct buffer *folders, const char *log_dir, struct finish_result *result);

void finish_result_free(struct finish_result *result);

#endif
