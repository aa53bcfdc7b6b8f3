/* The life of the tree inside a process: it starts on first use, starts afresh in a forked child,
 * and is dumped at the end. Calls run one way: handlers.c installs the triggers, they and the API
 * use this file, and this file uses the dumps and the phases.
 *
 * Any thread or signal handler may call these; errno is kept. */
#ifndef IOTREE_RUNTIME_RUNTIME_H
#define IOTREE_RUNTIME_RUNTIME_H

#include "base/syscall.h"
#include "config/settings.h"
#include "stats/lane.h"

/* Constant once the runtime has started. */
extern INTERNAL struct settings runtime_settings;

/* Set by the library's constructor. */
extern INTERNAL bool runtime_is_constructed;

/* This process's id while a child made by vfork may be borrowing this thread's memory; else 0. */
extern INTERNAL THREAD_LOCAL long runtime_lender;

/* Such a child must change nothing. The parent's signal handlers also run while the mark is set. */
static inline bool runtime_in_vfork_child(void)
{
    return UNLIKELY(runtime_lender) && runtime_lender != SYSCALL(getpid);
}

/* The process that the tree is of, if it isn't this one. Its ids are as it knows them. */
struct runtime_other {
    int32_t id;
    int32_t parent_id;
    uint64_t birth;
    uint64_t start_ns; /* of its program, on the steady clock */
    const char *program;
};

/* Only the tracer sets it. */
extern INTERNAL const struct runtime_other *runtime_other;

/* Asks for its timed dumps, which for this process's own tree is done as that starts. */
void runtime_order_dumps(void);

/* The id of the process that the tree is of. */
long runtime_owner(void);

/* Whether this thread's calls get into no spool of the job's, though they belong there. */
bool runtime_lets_calls_pass(void);

/* Reads the settings, which the first start does otherwise. */
void runtime_configure(void);

/* Starts the tree if it hasn't been; false if nothing is to be counted. */
bool runtime_start(void);

/* Starts it even with nowhere to send it, unless IOTREE_DISABLE is set. The second also installs
 * the handlers. Neither is for signal handlers. */
bool runtime_insist(void);
bool runtime_enable(void);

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
    return spool_generation() != 0 && !runtime_in_vfork_child();
}

/* The process is about to end with this status. `orderly` is set under exit, which may take
 * libc's locks, and not under _exit, which a signal handler may call. */
void runtime_finish(int status, bool orderly);

/* Under `iotree run`, leaves a link to the spool in the job's folder, named by the process id and
 * this suffix. It isn't for signal handlers. */
void runtime_link_spool(const char *suffix);

/* Counts nothing more in this process, and makes no more system calls for it. */
void runtime_stop(void);

/* The first tells collectors this program's final counts. The second says that it goes on. */
void runtime_before_exec(void);
void runtime_exec_failed(void);

/* The library that holds the runtime defines the rest. This one is false if another library's copy
 * of the runtime is the one in use. */
bool runtime_hook_is_in_charge(void);

/* Called once the settings are read, when it may choose the job; and after the exit dump. */
void runtime_hook_configured(struct settings *settings);
void runtime_hook_finished(void);

/* The job's folder is missing. True if it has come back. */
bool runtime_hook_awaits_folder(void);

/* Called for each new spool, with the lock held; and before the exit dump. */
void runtime_hook_started(void);
void runtime_hook_finishing(int status, bool orderly);

/* Called as any process ends, even one whose tree has not started. It may start it. */
void runtime_hook_ending(void);

/* Counts what has happened but isn't in the tree yet, before the epoch changes. The second
 * does the part of that which is cheap enough for each change of phase. */
void runtime_hook_settle(void);
void runtime_hook_settle_quickly(void);

/* The library's own classes that are in the aggregate; NULL past the last. */
struct stats_kind *runtime_hook_kind(size_t number);

#endif
