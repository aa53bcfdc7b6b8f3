/* Puts a log on disk under Darshan's naming. */
#ifndef IOTREE_JOBLOG_WRITE_LOG_FILE_H
#define IOTREE_JOBLOG_WRITE_LOG_FILE_H

#include "base/buffer.h"
#include "joblog/darshan/header.h"
#include "joblog/write/job.h"

#include <limits.h>

/* Writes the pieces, in order, to a new file that only its owner and that group can read, and syncs
 * it. Gives 0 or an error number. */
int log_file_write(const char *path, struct log_group group, const struct buffer *const *pieces,
                   size_t count);

/* A log that is written under a temporary name, and gets its final one once it is whole. */
struct log_file {
    char partial[PATH_MAX];
    struct buffer stem;
    bool has_exact_name;
    uint64_t began_ns;
};

/* Makes the empty file `partial`, and gives its descriptor or minus an error number. The caller
 * closes that, and calls log_file_end in either case. */
int log_file_begin(struct log_file *file, const struct job_facts *facts, const char *directory);

/* If `error` is 0, gives the file its final name; else removes it. Gives 0 or an error number. */
int log_file_end(struct log_file *file, int error, char *path, size_t path_room);

/* Syncs and closes. Network file systems report a full disk only now. */
int log_file_close(int fd, int error);

/* Adds a log's path up to the seconds that end it; or gives true and all of it, if it is exact. */
bool log_file_add_stem(struct buffer *name, const struct job_facts *facts, const char *directory);

/* A random number for `struct job_facts`. */
uint64_t log_file_new_key(void);

#endif
