#include "io_probes/kernel/tracer/timing.h"

#include "base/clock.h"
#include "io_probes/kernel/tracer/launch.h"

#include <stdlib.h>

/* No system call is quicker. */
enum { SHORTEST_CALL_NS = 100 };

/* A moving mean goes one part in so many towards each new value. */
enum { STEPS = 32 };

/* A stop that took this many times the usual has lost its processor, and counts as no more. */
enum { LARGEST_RISE = 4, MOST_STOPS_OWED = 4 };

/* A tracer that has looked within this time has seen a stop as it happened. */
enum { PROMPT_NS = 200 * 1000 };

/* What a stop costs: the thread's own processor time, and all the time on the clock. */
static struct stop_cost {
    int64_t running_ns;
    int64_t relief_ns; /* by which that is less for now */
    int64_t latency_ns;
    size_t trials;
    int64_t tried_running[TRIAL_CALLS];
    int64_t tried_latency[TRIAL_CALLS];
} costs[2];

static size_t trials;
static struct clock_reading first_trial;
static double cycle_ns = 1;

/* From resuming a thread to its next stop. */
struct span {
    int64_t running_ns;
    int64_t clock_ns; /* less its waits for a processor */
    int64_t queued_ns;
    bool kept_processor;
};

/* A moving mean of those waits. */
static int64_t usual_queued_ns;

/* The tracer may never have been awake, or asleep, in time for a trial. */
static struct stop_cost *cost_of(struct moment stopped)
{
    return &costs[costs[stopped.was_asleep].trials ? stopped.was_asleep : !stopped.was_asleep];
}

static struct proc_schedule read_schedule(struct call_timer *timer, pid_t tid)
{
    timer->latest_ns = clock_steady_ns();
    timer->latest = proc_read_schedule(&timer->schedule_fd, (struct proc_id){tid, 0});
    return timer->latest;
}

struct call_timer timer_new(void)
{
    return (struct call_timer){.schedule_fd = -1, .resumed_ns = clock_steady_ns()};
}

void timer_free(struct call_timer *timer)
{
    proc_close(&timer->schedule_fd);
}

/* While the tracer was away, the thread may have been stopped all that time. Or it may have had the
 * tracer's processor, which the scheduler tells. */
struct moment timer_date_stop(struct call_timer *timer, pid_t tid, struct moment seen,
                              uint64_t quiet_ns)
{
    uint64_t earliest_ns = MAX(quiet_ns, timer->resumed_ns);

    if (seen.ns < earliest_ns + PROMPT_NS)
        return seen;

    uint64_t then_ns = timer->latest_ns;
    struct proc_schedule then = timer->latest;
    struct proc_schedule now = read_schedule(timer, tid);
    uint64_t busy_ns = now.running_ns + now.queued_ns - then.running_ns - then.queued_ns;

    seen.ns = MIN(seen.ns, MAX(earliest_ns, then_ns + busy_ns));
    return seen;
}

void timer_note_resume(struct call_timer *timer)
{
    timer->resumed_ns = clock_steady_ns();
}

void timer_start(struct call_timer *timer, pid_t tid, struct moment stopped)
{
    timer->stopped = stopped;
    timer->before = read_schedule(timer, tid);
}

static struct span span_until(struct call_timer *timer, pid_t tid, struct moment stopped)
{
    struct proc_schedule after = read_schedule(timer, tid);
    int64_t queued = after.turns ? (int64_t)(after.queued_ns - timer->before.queued_ns) : 0;

    return (struct span){
        .running_ns = after.turns ? (int64_t)(after.running_ns - timer->before.running_ns) : 0,
        .clock_ns = (int64_t)(MAX(stopped.ns, timer->resumed_ns) - timer->resumed_ns) - queued,
        .queued_ns = queued,
        .kept_processor = after.turns == timer->before.turns + 1};
}

static int by_size(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static int64_t median_with(int64_t *values, size_t count, int64_t value)
{
    values[count] = value;
    qsort(values, count + 1, sizeof *values, by_size);
    return values[count / 2];
}

void timer_learn(struct call_timer *timer, pid_t tid, struct moment stopped)
{
    struct span span = span_until(timer, tid, stopped);
    struct stop_cost *cost = &costs[stopped.was_asleep];

    if (trials == TRIAL_CALLS)
        return;

    cost->running_ns = median_with(cost->tried_running, cost->trials, span.running_ns);
    cost->latency_ns = median_with(cost->tried_latency, cost->trials, span.clock_ns);
    cost->trials++;
    if (trials++ == 0)
        first_trial = clock_read(true);
    else
        cycle_ns = clock_tick_length(first_trial, clock_read(true));
}

double timing_cycle_ns(void)
{
    return cycle_ns;
}

bool timing_wants_sleep(void)
{
    return trials >= TRIAL_CALLS / 2 && trials < TRIAL_CALLS;
}

/* Rounding each call up to no time would add up to a bias, so the difference is taken off the next.
 * If it keeps growing, stops have become cheaper, as they are while the thread has the tracer's
 * processor. That may end at any time. */
static int64_t settle(struct call_timer *timer, struct stop_cost *cost, int64_t ns)
{
    int64_t left = ns - timer->owed_ns;
    int64_t most = MOST_STOPS_OWED * cost->running_ns;

    timer->owed_ns = MAX(SHORTEST_CALL_NS - left, 0);
    if (timer->owed_ns > most) {
        cost->relief_ns += (timer->owed_ns - most) / STEPS;
        timer->owed_ns = most;
    } else if (timer->owed_ns == 0) {
        cost->relief_ns -= cost->relief_ns / STEPS;
    }
    return MAX(left, SHORTEST_CALL_NS);
}

uint64_t timer_stop(struct call_timer *timer, pid_t tid, struct moment stopped)
{
    struct span span = span_until(timer, tid, stopped);
    struct stop_cost *cost = cost_of(stopped);
    int64_t running = span.running_ns - MAX(cost->running_ns - cost->relief_ns, 0);

    if (!span.kept_processor)
        return (uint64_t)MAX(MAX(running, span.clock_ns - cost->latency_ns), SHORTEST_CALL_NS);

    int64_t most = LARGEST_RISE * cost->latency_ns + 1;
    int64_t latency = MIN(span.clock_ns - running, most);

    cost->latency_ns += (MAX(latency, 0) - cost->latency_ns) / STEPS;
    usual_queued_ns += (MIN(span.queued_ns, most) - usual_queued_ns) / STEPS;
    return (uint64_t)settle(timer, cost, running);
}

uint64_t timing_held_up(struct moment stopped)
{
    return clock_steady_ns() - stopped.ns +
           (uint64_t)(cost_of(stopped)->latency_ns + usual_queued_ns);
}
