/* Tells a call's own time from what its stops add.
 *
 * Between the two stops the thread has to be woken, and then the tracer, which takes far longer
 * than a read from the page cache and varies by more. So the clock isn't asked about a call that
 * kept its processor. The scheduler is, which knows how long the thread ran, and the part of that
 * which any stop takes is known from trial calls. The rest of such a call's time on the clock is
 * the latency of a stop, whose moving mean is taken off the calls that did block. */
#ifndef IOTREE_IO_PROBES_KERNEL_TRACER_TIMING_H
#define IOTREE_IO_PROBES_KERNEL_TRACER_TIMING_H

#include "io_probes/kernel/proc.h"

/* When a thread was found stopped, on the steady clock, and whether the tracer had to be woken. */
struct moment {
    uint64_t ns;
    bool was_asleep;
};

/* Each thread has one. */
struct call_timer {
    int schedule_fd;
    struct moment stopped; /* at the start of the call */
    uint64_t resumed_ns;
    struct proc_schedule before; /* at the start of the call */
    struct proc_schedule latest;
    uint64_t latest_ns; /* when that was read */
    int64_t owed_ns;    /* by which earlier calls seemed shorter than no time */
};

struct call_timer timer_new(void);
void timer_free(struct call_timer *timer);

/* When a thread stopped, which was after `quiet_ns` and by the time that it was `seen`. */
struct moment timer_date_stop(struct call_timer *timer, pid_t tid, struct moment seen,
                              uint64_t quiet_ns);

/* Just before the thread is let go from any stop. */
void timer_note_resume(struct call_timer *timer);

/* At the start of a call whose end will be seen. */
void timer_start(struct call_timer *timer, pid_t tid, struct moment stopped);

/* At the call's end: gives its own time. */
uint64_t timer_stop(struct call_timer *timer, pid_t tid, struct moment stopped);

/* At the end of a trial call (launch.h): learns what a stop costs. */
void timer_learn(struct call_timer *timer, pid_t tid, struct moment stopped);

/* Whether the next trial call is to find the tracer asleep. */
bool timing_wants_sleep(void);

/* The length of one of the processor's cycles, as measured over the trial calls. */
double timing_cycle_ns(void);

/* How long a thread that stopped then is held up, if it is let go now. */
uint64_t timing_held_up(struct moment stopped);

#endif
