/* What the parts of the reader share: the region being read, and the words for its failures. */
#ifndef IOTREE_JOBLOG_DARSHAN_READER_REGION_H
#define IOTREE_JOBLOG_DARSHAN_READER_REGION_H

#include "joblog/darshan/inflate.h"
#include "joblog/darshan/reader.h"

/* UINT64_MAX if it would lie beyond that. */
uint64_t extent_end(struct extent extent);

void log_start_region(struct log_reader *log, struct extent extent);

/* Both give whether all is well, and else fail the log: for a status, and for how the region has
 * inflated so far. `kind` goes before "records" in the message. UCS_ERR_OUT_OF_RANGE is something
 * larger than we are willing to hold. */
bool log_check(struct log_reader *log, const char *kind, ucs_status_t status);
bool log_check_region(struct log_reader *log, const char *kind);

#endif
