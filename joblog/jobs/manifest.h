/* The file in a job's folder that tells anyone how to write the job's log. The job's owner holds a
 * lock on it. Nothing here calls malloc or a function that the probes count. */
#ifndef IOTREE_JOBLOG_JOBS_MANIFEST_H
#define IOTREE_JOBLOG_JOBS_MANIFEST_H

#include "base/buffer.h"
#include "config/job_labels.h"
#include "config/settings.h"
#include "config/variables.h"
#include "joblog/jobs/machine.h"

#define MANIFEST_NAME "manifest"

/* What its parent saw of a process. */
struct process_life {
    pid_t pid;
    int wait_status;
    uint64_t start_unix_ns;
    uint64_t end_unix_ns; /* 0 if nobody saw it end */
};

/* The file starts with this, and the texts follow, each with a NUL. */
struct manifest_head {
    uint64_t magic;
    uint64_t start_steady_ns;
    struct process_life life; /* of the command; its pid is 0 until it has started */
    struct machine machine;
    int32_t owner; /* `iotree run`, or else the command itself */
    uint32_t uid;
    uint32_t is_launched; /* the owner is one rank of a launcher's job */
    uint32_t rank;
    uint32_t size;
    uint32_t by_date;
    uint32_t shares_records;
    uint32_t is_finished; /* the job's logs are written */
};

enum manifest_text {
    MANIFEST_COMMAND,
    MANIFEST_PROGRAM,
    MANIFEST_UNPROBED,
    MANIFEST_OUTER_JOB, /* the name of the folder, on another host, of the job that started this */
    MANIFEST_JOB_ID,
    MANIFEST_LOG_DIR,
    MANIFEST_LOG_NAME,
    MANIFEST_LOG_GROUP,
    MANIFEST_LABELS, /* the first of them, in the order of enum job_label */
    MANIFEST_TEXTS = MANIFEST_LABELS + JOB_LABELS
};

struct manifest {
    struct manifest_head head;
    const char *texts[MANIFEST_TEXTS]; /* "" where there is none */
    struct buffer memory;
};

/* What only the owner knows. Any text may be NULL. */
struct manifest_request {
    const char *command;
    const char *program;
    const char *unprobed;
    const char *outer_job;
    bool owner_is_command;

    /* Those of the command, if the owner didn't start it. Without `variables`, the owner's apply.
     */
    char *const *variables;
    uint32_t uid;
};

/* Makes a job's folder with its manifest, in the first of job_folder_places that will do, and sets
 * `folder` to its path. If that isn't the first, or there is none, a line on stderr says so. */
bool manifest_begin_job(struct buffer *folder, const struct manifest_request *request,
                        const struct settings *settings);

/* Takes the lock until this program ends, without keeping a descriptor. Gives the file's head, to
 * be read and changed even after the folder is gone; or NULL. It takes the place of the head
 * `at`, unless that is NULL. */
struct manifest_head *manifest_hold(const char *folder, struct manifest_head *at);

/* Gives 0 or an error number. The caller frees the manifest in either case. */
int manifest_read(struct manifest *manifest, const char *folder);
void manifest_free(struct manifest *manifest);
const char *manifest_error_text(int error);

/* Fills in the rest from `memory`. False if that holds no manifest of this release. */
bool manifest_decode(struct manifest *manifest);

bool manifest_is_held(const char *folder);
void manifest_mark_finished(const char *folder);

#endif
