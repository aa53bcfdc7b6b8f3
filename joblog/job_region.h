/* Encodes the region that describes the job: its times, metadata, command and mounts.
 * Uses neither malloc nor stdio. */
#ifndef IOTREE_JOBLOG_JOB_REGION_H
#define IOTREE_JOBLOG_JOB_REGION_H

#include "bytes/buffer.h"
#include "joblog/job.h"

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

/* What the writer learns from the processes. All zeros is a job without any. */
struct job_tally {
    int64_t ranks;
    uint64_t missed_calls;
    uint64_t folded_calls;
    uint64_t untraced_calls;
    struct buffer mounts; /* their lines, each once */
};

/* Lists a mount unless it is listed already or the region has no room for it. */
void job_tally_add_mount(struct job_tally *tally, const char *path, const char *type);

/* Appends at most JOB_REGION_ROOM bytes. The caller checks `out->failed`. */
void job_region_encode(const struct job_facts *facts, const struct job_tally *tally,
                       struct buffer *out);

#endif
