/* Small file operations that the probes don't see. They keep no descriptor, leave errno alone,
 * and may be called from any thread or signal handler. */
#ifndef IOTREE_BASE_FILE_H
#define IOTREE_BASE_FILE_H

#include <stddef.h>

/* Reads what fits of a file and ends it with a NUL. Gives its length: 0 if it can't be read. */
size_t file_read_text(const char *path, char *text, size_t room);

/* Writes everything; gives 0 or an error number. A closed pipe or the file size limit is an error
 * here, never a signal. */
int file_write_all(int fd, const void *bytes, size_t size);

/* As close_range, also before Linux 5.9. */
void file_close_range(unsigned first, unsigned last);

/* The English text of an error number, without strerror's locale lookups. */
const char *file_error_text(int error);

#endif
