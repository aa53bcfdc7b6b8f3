#include "os/lock.h"

#include "os/syscall.h"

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

void lock_take(struct lock *lock)
{
    if (LOAD(lock->holder) == &this_thread) {
        lock->depth++;
        return;
    }

    uint64_t signals = signals_block();
    uint32_t open = OPEN;

    if (!__atomic_compare_exchange_n(&lock->state, &open, HELD, false, __ATOMIC_ACQUIRE,
                                     __ATOMIC_RELAXED))
        while (__atomic_exchange_n(&lock->state, CONTENDED, __ATOMIC_ACQUIRE) != OPEN)
            SYSCALL(futex, &lock->state, FUTEX_WAIT_PRIVATE, CONTENDED);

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
    if (__atomic_exchange_n(&lock->state, OPEN, __ATOMIC_RELEASE) == CONTENDED)
        SYSCALL(futex, &lock->state, FUTEX_WAKE_PRIVATE, 1);
    signals_restore(signals);
}
