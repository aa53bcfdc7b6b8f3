#include "base/lock.h"

#include "base/syscall.h"

#include <linux/futex.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

enum { OPEN, HELD, CONTENDED };

static THREAD_LOCAL char this_thread;

uint64_t signals_block(void)
{
    /* A seccomp filter that traps a call kills the process if SIGSYS is blocked. */
    uint64_t all = ~(UINT64_C(1) << (SIGSYS - 1));
    uint64_t before = 0;

    SYSCALL(rt_sigprocmask, SIG_BLOCK, &all, &before, sizeof all);
    return before;
}

void signals_restore(uint64_t mask)
{
    SYSCALL(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}

static void acquire(uint32_t *state)
{
    uint32_t open = OPEN;

    if (!__atomic_compare_exchange_n(state, &open, HELD, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
        while (__atomic_exchange_n(state, CONTENDED, __ATOMIC_ACQUIRE) != OPEN)
            SYSCALL(futex, state, FUTEX_WAIT_PRIVATE, CONTENDED);
}

static void release(uint32_t *state)
{
    if (__atomic_exchange_n(state, OPEN, __ATOMIC_RELEASE) == CONTENDED)
        SYSCALL(futex, state, FUTEX_WAKE_PRIVATE, 1);
}

void lock_take(struct lock *lock)
{
    if (LOAD(lock->holder) == &this_thread) {
        lock->depth++;
        return;
    }

    uint64_t signals = signals_block();

    acquire(&lock->state);
    STORE(lock->holder, &this_thread);
    lock->holder_signals = signals;
}

void lock_release(struct lock *lock)
{
    if (lock->depth) {
        lock->depth--;
        return;
    }

    uint64_t signals = lock->holder_signals;

    STORE(lock->holder, NULL);
    release(&lock->state);
    signals_restore(signals);
}

/* The holder's name is the lock, so there is no moment when a handler can't tell that its own
 * thread has it. `state` says whether anyone may be asleep. */
bool mutex_take(struct mutex *mutex)
{
    for (bool has_waited = false;; has_waited = true) {
        const void *holder = NULL;

        if (has_waited)
            __atomic_store_n(&mutex->state, CONTENDED, __ATOMIC_SEQ_CST);
        if (__atomic_compare_exchange_n(&mutex->holder, &holder, &this_thread, false,
                                        __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
            return true;
        if (holder == &this_thread)
            return false;
        if (has_waited)
            SYSCALL(futex, &mutex->state, FUTEX_WAIT_PRIVATE, CONTENDED);
    }
}

void mutex_release(struct mutex *mutex)
{
    __atomic_store_n(&mutex->holder, NULL, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&mutex->state, __ATOMIC_SEQ_CST) == CONTENDED)
        release(&mutex->state);
}
