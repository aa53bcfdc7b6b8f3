/* Encodes the region that describes the job: its times, metadata, command and mounts.
 * Uses neither malloc nor stdio. */
#ifndef IOTREE_JOBLOG_WRITE_JOB_REGION_H
#define IOTREE_JOBLOG_WRITE_JOB_REGION_H

#include "base/buffer.h"
#include "joblog/darshan/job_info.h"
#include "joblog/write/job.h"

#include <stdint.h>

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

/* The number that stands for a scheduler's job id, since Darshan's logs hold no other kind: the
 * leading digits ("4711.pbs01") or Flux's F58 form ("f2Vq8"). `fallback` for NULL, for any
 * other text and for a number too large. */
int64_t job_id_number(const char *spelled, int64_t fallback);

#endif
