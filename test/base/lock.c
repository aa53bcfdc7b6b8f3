#include "base/lock.h"

#include "base/compiler.h"
#include "test/unit.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

enum { TURNS = 20000 };

static struct lock lock;
static uint64_t guarded;

static void *take_turns(void *unused)
{
    for (int i = 0; i < TURNS; i++) {
        lock_take(&lock);
        lock_take(&lock);
        uint64_t before = guarded;
        lock_release(&lock);
        guarded = before + 1;
        lock_release(&lock);
    }
    return unused;
}

TEST(lock_has_one_holder_until_its_outermost_release)
{
    pthread_t threads[4];

    for (size_t i = 0; i < COUNT_OF(threads); i++)
        REQUIRE(pthread_create(&threads[i], NULL, take_turns, NULL) == 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);

    CHECK_NUMBER(guarded, COUNT_OF(threads) * TURNS);
}

static bool is_blocked(int number)
{
    sigset_t blocked;

    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    return sigismember(&blocked, number);
}

TEST(holder_takes_no_signal_and_gets_its_mask_back)
{
    sigset_t own;

    sigemptyset(&own);
    sigaddset(&own, SIGUSR2);
    pthread_sigmask(SIG_SETMASK, &own, NULL);

    lock_take(&lock);
    lock_take(&lock);
    lock_release(&lock);
    CU_ASSERT(is_blocked(SIGUSR1) && is_blocked(SIGRTMAX) && !is_blocked(SIGSYS));

    lock_release(&lock);
    CU_ASSERT(!is_blocked(SIGUSR1) && is_blocked(SIGUSR2));
}
