/* What the calls on names and descriptors count as. Each function is given the result of a call
 * that has just returned, with errno as that left it. Any thread or signal handler may call them.
 */
#ifndef IOTREE_IO_PROBES_CALLS_SHARED_H
#define IOTREE_IO_PROBES_CALLS_SHARED_H

#include "io_probes/calls/count.h"

#include <fcntl.h>

static inline bool open_is_unnamed(int flags)
{
    return (flags & O_TMPFILE) == O_TMPFILE;
}

static inline bool open_takes_mode(int flags)
{
    return (flags & O_CREAT) || open_is_unnamed(flags);
}

/* `start` is from record_clock. The first gives `fd`. */
int posix_count_open(uint64_t start, int fd, struct place place, int flags, mode_t mode);

/* For an open that succeeded, and left no descriptor that could be trusted. Gives the file's
 * record, or NULL. */
struct stats_node *posix_count_open_by_name(uint64_t start, struct place place, int flags,
                                            mode_t mode);

/* `how` is openat2's struct open_how, which is read only if the call succeeded. */
int posix_count_open_how(uint64_t start, int fd, struct place place, const uint64_t *how);

void posix_count_rename(uint64_t start, struct place from, struct place to, long result);

/* Without a name, it was the descriptor that was asked about. `mode` is 0 if the call failed. */
void posix_count_stat(uint64_t start, struct place place, mode_t mode, long result);

/* It gives `copy`. */
int posix_count_dup(const struct fd_call *call, int copy);

/* Before and after an fcntl. */
struct fd_call posix_control_begin(int fd, int command);
void posix_count_control(const struct fd_call *call, int command, long argument, long result);

#endif
