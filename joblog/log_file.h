/* Puts a log on disk under Darshan's naming. */
#ifndef IOTREE_JOBLOG_LOG_FILE_H
#define IOTREE_JOBLOG_LOG_FILE_H

#include "bytes/buffer.h"
#include "joblog/job.h"

/* Writes the pieces, in order, to a new file that only its owner can read. It has its final name
 * only once it is whole and on disk. Gives 0 and that path, or an error number and leaves
 * nothing. */
int log_file_write(const struct buffer *const *pieces, size_t count, const struct job_facts *facts,
                   const char *directory, char *path, size_t path_room);

#endif
