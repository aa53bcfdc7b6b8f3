/* The logs in NAME.late/, which hold the I/O that followed the writing of NAME.darshan. */
#ifndef IOTREE_JOBLOG_READ_LATE_H
#define IOTREE_JOBLOG_READ_LATE_H

#include "base/buffer.h"

#define LATE_SUFFIX ".late"

void late_add_folder(struct buffer *out, const char *log_path);

/* Whether a log lies in such a folder. */
bool late_is_path(const char *path);

/* Both add paths as strings (base/listing.h), in order. The second gives 0 or an error number. */
void late_list(struct buffer *paths, const char *log_path);
int logs_list_folder(struct buffer *paths, const char *folder);

#endif
