/* The life of the tree inside a process: it starts on first use, starts afresh in a forked child,
 * and is dumped at the end. Any thread or signal handler may call these; errno is kept. */
#ifndef IOTREE_RUNTIME_RUNTIME_H
#define IOTREE_RUNTIME_RUNTIME_H

#include "config/settings.h"
#include "stats/lane.h"

/* Constant once the runtime has started. */
extern INTERNAL struct settings runtime_settings;

/* Set while a child made by vfork borrows this thread's memory, and so must change none of it. */
extern INTERNAL THREAD_LOCAL bool runtime_lent_to_child;

/* Starts the tree if it hasn't been; false if nothing is to be counted. */
bool runtime_start(void);

struct stats_lane *runtime_enter_slowly(uintptr_t mark);

/* A lane to count through, until stats_lane_leave; NULL if this call is not to be counted. */
HOT_INLINE struct stats_lane *runtime_enter(void)
{
    struct stats_lane *lane = stats_lane_try();

    return LIKELY(lane) ? lane : runtime_enter_slowly(stats_stack_mark());
}

/* Whether the tree is ready and this thread may touch it. It starts nothing. */
static inline bool runtime_is_counting(void)
{
    return spool_generation() != 0 && !runtime_lent_to_child;
}

/* The process is about to end with this status. `orderly` is set under exit, which may take
 * libc's locks, and not under _exit, which a signal handler may call. */
void runtime_finish(int status, bool orderly);

/* The library that holds the runtime defines these two. The first is called for each new spool,
 * with the lock held and before other threads can count; the second before the exit dump. */
void runtime_hook_started(void);
void runtime_hook_finishing(int status, bool orderly);

#endif
