/* The number that stands for a scheduler's job id, since Darshan's logs hold no other kind. */
#ifndef IOTREE_JOBLOG_WRITE_JOB_ID_H
#define IOTREE_JOBLOG_WRITE_JOB_ID_H

#include <stdint.h>

/* The leading digits ("4711.pbs01") or Flux's F58 form ("f2Vq8"). `fallback` for NULL, for any
 * other text and for a number too large. */
int64_t job_id_number(const char *spelled, int64_t fallback);

#endif
