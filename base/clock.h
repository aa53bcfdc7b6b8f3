/* Ticks: the cheapest time that can be trusted, turned into nanoseconds only when it is read.
 * All times are the kernel's, whatever another preloaded library tells the program. */
#ifndef IOTREE_BASE_CLOCK_H
#define IOTREE_BASE_CLOCK_H

#include "base/cpu.h"

#include <stdbool.h>
#include <time.h>

#define NS_PER_SECOND UINT64_C(1000000000)
#define NS_PER_MS UINT64_C(1000000)

/* One moment on all three clocks. Two of them give the length of a tick. */
struct clock_reading {
    uint64_t ticks;
    uint64_t steady_ns;
    uint64_t unix_ns;
};

/* Whether ticks are processor cycles; if not, they are CLOCK_MONOTONIC nanoseconds. */
extern INTERNAL bool clock_counts_cycles;

/* Chooses cycles if the kernel keeps its own time with them. Call before any ticks are kept. */
void clock_choose(void);

/* Call before a thread forbids itself the cycle counter. Ticks keep their length, and from then on
 * cost a system call. */
void clock_give_up_counter(void);

/* For clock_ticks. */
extern INTERNAL bool clock_reads_cycles;
uint64_t clock_ticks_without_counter(void);

/* A signal handler may cut it short. */
void clock_sleep(uint64_t ns);

static inline struct timespec clock_timespec(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND)};
}

static inline uint64_t clock_ns_of(struct timespec time)
{
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

uint64_t clock_steady_ns(void);
uint64_t clock_unix_ns(void);

/* The steady clock as of the kernel's last tick, which is cheaper. */
uint64_t clock_coarse_ns(void);

struct clock_reading clock_read(bool cycles);

/* In nanoseconds, from two readings of one kind. The machine may have slept or been started again
 * between them; then the first call takes a few milliseconds. */
double clock_tick_length(struct clock_reading origin, struct clock_reading now);

/* 0 for more than any process can have lived, which only a damaged spool holds. */
static inline uint64_t clock_ticks_to_ns(uint64_t ticks, double tick_length)
{
    double ns = (double)ticks * tick_length + 0.5;

    return ns < 0x1p63 ? (uint64_t)ns : 0;
}

HOT_INLINE uint64_t clock_ticks(void)
{
    return LIKELY(LOAD(clock_reads_cycles)) ? cpu_cycles() : clock_ticks_without_counter();
}

#endif
