/* What one thread is doing at this moment, by the call that /proc says it is blocked in. */
#ifndef IOTREE_IO_PROBES_KERNEL_OBSERVER_TASK_H
#define IOTREE_IO_PROBES_KERNEL_OBSERVER_TASK_H

#include "io_probes/kernel/proc.h"

enum activity {
    BLOCKED, /* on a pipe, a lock, a terminal or a device; or stopped */
    RUNNING, /* or waiting for a processor */
    IN_FILE_CALL,
    IN_PAGE_FAULT,
    ON_NETWORK,
    ON_LOCAL_SOCKET,
    ASLEEP, /* for a set time */
    AWAITING_CHILD,
    HELD, /* at a stop of our tracer's */
    ENDED
};

/* How much of the time in which a thread or a process was busy went to I/O. */
struct history {
    uint64_t busy_ns;
    uint64_t stalled_ns;
    uint64_t idle_ns; /* since it was first in I/O */
};

struct task {
    struct proc_id id;
    int call_fd; /* as for proc_read */
    enum activity activity;
    bool is_traced;
    bool is_hidden;     /* /proc refuses its calls, so that only its state tells anything */
    bool is_loading;    /* its file call is the dynamic loader's, or an exec */
    uint64_t caller;    /* the place in the program of its last file call */
    uint64_t call_hash; /* of the last call, with its arguments */
    unsigned repeats;   /* how often in a row it was found in that */
    uint64_t file_hash; /* of the last path that turned out to be a file's */

    /* For the caller. */
    uint64_t searched;
    struct waited_file *file;
    struct history history;
};

static inline bool activity_is_io(enum activity activity)
{
    return activity == IN_FILE_CALL || activity == IN_PAGE_FAULT;
}

/* Sets its activity. For a file call, `path` gets the file, or the directory in which a name is
 * looked up; it stays empty if the call names neither. For a new wait on one local socket, it gets
 * that socket's name. `has_run` is whether its process has used a processor since the last time. */
void task_look(struct task *task, bool has_run, struct buffer *path);

#endif
