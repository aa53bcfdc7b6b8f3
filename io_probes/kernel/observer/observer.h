/* The observer watches a job from outside, through /proc. It needs no privilege, puts nothing in
 * the job and never stops it.
 *
 * In each round, watched.c finds the job's processes and threads and keeps their ledgers, task.c
 * tells what each thread is doing, and stall.c decides what that costs each lead. mapped.c now and
 * then looks at a process's mappings. All of it goes into a spool in the job's folder
 * (stats/schema/waits.h), where a rank finds it in MPI_Finalize, and recovery after a kill.
 *
 * Reading /proc can block for as long as the job does, so the rounds have a thread of their own. A
 * process has one observer at most. */
#ifndef IOTREE_IO_PROBES_KERNEL_OBSERVER_OBSERVER_H
#define IOTREE_IO_PROBES_KERNEL_OBSERVER_OBSERVER_H

#include "config/settings.h"

#include <sys/types.h>

struct observer_request {
    pid_t command;
    bool is_under_way; /* the job began before us, and only what it does from now on counts */
    bool is_traced;    /* by our tracer */
    const char *folder;
    const struct settings *settings;

    /* If not NULL, it is called on the observer's thread once the command has ended. */
    void (*on_end)(void);
};

/* Gives 0 or an error number. The request's pointers must last, and all signals be blocked. */
int observer_start(const struct observer_request *request);

/* Has a last round made, and waits a while for that. It does nothing if no observer runs. */
void observer_stop(void);

/* Stops any observer, reaps the command, which is our child, and gives its wait status. */
int observer_reap(pid_t command);

#endif
