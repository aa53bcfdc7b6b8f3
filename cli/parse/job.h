/* The comments that open `iotree parse`: the job, the log's regions and the mounts. */
#ifndef IOTREE_CLI_PARSE_JOB_H
#define IOTREE_CLI_PARSE_JOB_H

#include "joblog/darshan/reader.h"

/* Scripts read these lines, so their keys and order are darshan-parser's. */
void parse_print_job(struct buffer *text, const struct log_reader *log);

#endif
