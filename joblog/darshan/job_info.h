/* What a log's job region says, decoded. */
#ifndef IOTREE_JOBLOG_DARSHAN_JOB_INFO_H
#define IOTREE_JOBLOG_DARSHAN_JOB_INFO_H

#include "base/arena.h"
#include "base/cursor.h"
#include "config/job_labels.h"

#include <ucs/type/status.h>

enum { JOB_REGION_ROOM = 4096, JOB_METADATA_ROOM = 1024 };

/* Metadata keys: one that marks a log as ours, and the job id as its scheduler spells it. */
#define JOB_KEY_RELEASE "iotree_ver"
#define JOB_KEY_SPELLED_ID "job_id"

/* The key of the job that this log is one part of; an epoch's number and name. */
#define JOB_KEY_PARTIAL_JOB "part_of"
#define JOB_KEY_EPOCH "epoch"
#define JOB_KEY_EPOCH_NAME "epoch_name"

/* How many calls found no room in the traces. */
#define JOB_KEY_UNTRACED "untraced_calls"

struct job_key {
    const char *key;
    const char *value;
    struct job_key *next;
};

struct job_mount {
    const char *path;
    const char *type;
    size_t path_length;
    struct job_mount *next;
};

/* Its text is as the log has it, so a printer escapes it. */
struct job_info {
    int64_t uid;
    int64_t start_seconds;
    int64_t start_nanoseconds;
    int64_t end_seconds;
    int64_t end_nanoseconds;
    int64_t ranks;
    int64_t id;
    bool in_whole_seconds; /* as before version 3.41 */
    const char *command;
    struct job_key *metadata;
    struct job_mount *mounts; /* longest path first */
};

/* The text and lists belong to `memory`. UCS_ERR_MESSAGE_TRUNCATED or UCS_ERR_NO_MEMORY. */
ucs_status_t job_info_decode(struct cursor *in, bool in_whole_seconds, struct arena *memory,
                             struct job_info *job);

uint64_t job_info_start_unix_ns(const struct job_info *job);

/* Seconds from the job's start to a moment; negative before it. */
double job_info_seconds_at(const struct job_info *job, uint64_t unix_ns);

/* 0 in the log of a killed process, which has no end time. Whole seconds are rounded up. */
double job_info_run_seconds(const struct job_info *job);

/* The value of a metadata key, or NULL. */
const char *job_info_value(const struct job_info *job, const char *key);

/* The labels among the metadata, escaped as the log has them. */
struct job_labels job_info_labels(const struct job_info *job);

/* Empties those of `labels` that this job doesn't share, for a log that joins it with others. */
void job_info_narrow_labels(const struct job_info *job, struct job_labels *labels);

#endif
