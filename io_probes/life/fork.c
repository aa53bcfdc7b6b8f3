/* The ways to make a process. Each shares the open descriptions with it. */
#include "io_probes/life/fork.h"

#include "io_probes/calls/mapping.h"
#include "io_probes/interpose.h"
#include "io_probes/life/blind_spot.h"
#include "io_probes/life/heritage.h"
#include "io_probes/life/sharing.h"
#include "io_probes/stdio/stream.h"
#include "io_probes/threads.h"
#include "io_probes/traced.h"

#include <errno.h>
#include <sched.h>
#include <unistd.h>

/* For vfork.S. The loan is the lane that was set aside, with bit 0 set if it is a nested one. */
uintptr_t vfork_begin(void);
pid_t vfork_end(long result, uintptr_t loan);

uintptr_t vfork_begin(void)
{
    uintptr_t is_nested = runtime_lender != 0;

    descriptions_share();
    if (!is_nested)
        runtime_lender = SYSCALL(getpid);
    return (uintptr_t)stats_lane_set_aside() | is_nested;
}

static void end_loan(uintptr_t loan)
{
    stats_thread_lane = (struct stats_lane *)(loan & ~(uintptr_t)1);
    if (!(loan & 1))
        runtime_lender = 0;
    blind_spot_collect();
}

pid_t vfork_end(long result, uintptr_t loan)
{
    end_loan(loan);
    if (result >= 0)
        return (pid_t)result;

    errno = (int)-result;
    return -1;
}

INTERPOSE(int, clone,
          (int (*function)(void *), void *stack, int flags, void *argument, pid_t *parent_id,
           void *thread_memory, pid_t *child_id))
{
    bool borrows = (flags & (CLONE_VM | CLONE_VFORK | CLONE_SETTLS)) == (CLONE_VM | CLONE_VFORK);

    sharing_before_clone((unsigned)flags, borrows);

    uintptr_t loan = borrows ? vfork_begin() : 0;
    int child = REAL(clone)(function, stack, flags, argument, parent_id, thread_memory, child_id);

    if (borrows)
        end_loan(loan);
    return child;
}

static void before_fork(void)
{
    descriptions_share();
    if (runtime_is_counting() && !traced_is_so() && heritage_job_obstacle(false))
        blind_spot_here(BLIND_CUT_OFF_AT);
}

void bare_fork_begin(void)
{
    before_fork();
    stats_lanes_forking();
}

long bare_fork_end(long child)
{
    if (child == 0) {
        stats_lanes_forked();
        mappings_forked();
    } else {
        stats_lanes_stayed();
    }

    /* Another thread may have been changing the list of streams. */
    if (child == 0 && is_single_threaded())
        streams_forked();
    return child;
}

INTERPOSE(pid_t, _Fork, (void))
{
    bare_fork_begin();
    return (pid_t)bare_fork_end(REAL(_Fork)());
}

/* It makes a terminal the standard streams, by calls of libc's own. */
INTERPOSE(int, login_tty, (int terminal))
{
    int result = REAL(login_tty)(terminal);

    descriptors_forget(STDIN_FILENO, STDERR_FILENO);
    descriptor_forget(terminal);
    return result;
}

/* The child has one thread, and a table of descriptors to itself. */
static void in_forked_child(void)
{
    descriptors_are_distrusted = false;
    streams_forked();
    mappings_forked();
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(before_fork, NULL, in_forked_child);
}
