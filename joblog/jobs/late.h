/* The logs in NAME.late/, which hold the I/O that followed the writing of NAME.darshan. */
#ifndef IOTREE_JOBLOG_JOBS_LATE_H
#define IOTREE_JOBLOG_JOBS_LATE_H

#include "joblog/darshan/reader.h"

void late_add_folder(struct buffer *out, const char *log_path);

/* Both add paths as strings (base/listing.h), in order. The second gives 0 or an error number. */
void late_list(struct buffer *paths, const char *log_path);
int logs_list_folder(struct buffer *paths, const char *folder);

/* As log_open, for a log and its late ones as if they were one. */
bool log_open_with_late(struct log_reader *log, const char *path);

#endif
