#include "cli/top/guard.h"

#include "base/compiler.h"

#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/time.h>

/* A sound spool takes milliseconds, but lists that loop can make one take hours. */
enum { LONGEST_SECONDS = 2 };

static const int numbers[] = {SIGBUS, SIGSEGV, SIGPROF};
static struct sigaction earlier[COUNT_OF(numbers)];
static sigjmp_buf way_out;
static volatile sig_atomic_t is_guarding;

/* Any other fault happens again once this returns, and then meets the earlier handler. */
static void on_signal(int number)
{
    if (is_guarding) {
        is_guarding = false;
        siglongjmp(way_out, number == SIGPROF ? GUARD_LATE : GUARD_FAULT);
    }

    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (numbers[i] == number && number != SIGPROF)
            sigaction(number, &earlier[i], NULL);
}

static void install(void)
{
    static bool is_done;
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_NODEFER | SA_RESTART};

    for (size_t i = 0; !is_done && i < COUNT_OF(numbers); i++)
        sigaction(numbers[i], &action, &earlier[i]);
    is_done = true;
}

/* The timer is left running, since its signal does nothing outside a call. */
enum guard_result guard_call(void (*work)(void *context), void *context)
{
    install();
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = LONGEST_SECONDS}, NULL);

    switch (sigsetjmp(way_out, false)) {
    case GUARD_FAULT:
        return GUARD_FAULT;
    case GUARD_LATE:
        return GUARD_LATE;
    default:
        is_guarding = true;
        work(context);
        is_guarding = false;
        return GUARD_DONE;
    }
}
