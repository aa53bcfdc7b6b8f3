/* Small file operations that the probes don't see. They keep no descriptor unasked, leave errno
 * alone, and may be called from any thread or signal handler. */
#ifndef IOTREE_BASE_FILE_H
#define IOTREE_BASE_FILE_H

#include "base/compiler.h"
#include "base/digits.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct file_id {
    uint64_t device;
    uint64_t inode;
};

/* Which file a descriptor is open on. A closed one gives zeros, and is open on none. */
struct file_id file_id_of(int fd);
bool file_is_open_on(int fd, struct file_id id);

enum own_transfer { OWN_READ, OWN_WRITE };

/* The bytes of our own calls, which the kernel counts as the program's. */
extern INTERNAL uint64_t file_own_bytes[2];

/* Adds the result of such a call, and gives it. */
static inline long file_own(enum own_transfer way, long result)
{
    if (result > 0)
        __atomic_fetch_add(&file_own_bytes[way], (uint64_t)result, __ATOMIC_RELAXED);
    return result;
}

/* Reads what fits of a file and ends it with a NUL. Gives its length: 0 if it can't be read. */
size_t file_read_text(const char *path, char *text, size_t room);

/* Puts /proc/PID/NAME into `path`, and gives it. The name is no longer than "environ". */
enum { PROC_PATH_ROOM = sizeof "/proc//environ" + DECIMAL_ROOM };
const char *file_proc_path(char path[PROC_PATH_ROOM], uint64_t pid, const char *name);

/* Writes everything; gives 0 or an error number. A closed pipe or the file size limit is an error
 * here, never a signal. */
int file_write_all(int fd, const void *bytes, size_t size);

/* A descriptor for writing to what a process has open as `fd`, or minus an error number. Where the
 * kernel allows it, the two share their position. The caller closes it. */
int file_borrow(long pid, int fd);

/* As far as the hard limit allows. */
void file_raise_descriptor_limit(void);

/* As close_range, also before Linux 5.9. */
void file_close_range(unsigned first, unsigned last);

#endif
