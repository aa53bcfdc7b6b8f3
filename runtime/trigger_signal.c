#include "runtime/triggers.h"

#include "runtime/runtime.h"
#include "stats/view.h"

enum { SIGNALS = 64 };

static uint64_t ours;
static struct sigaction programs[SIGNALS + 1]; /* guarded by the spool's lock */

static bool is_function(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static void on_signal(int number, siginfo_t *details, void *context)
{
    if (runtime_start())
        spool_request_dump(spool_header());

    spool_lock();
    struct sigaction action = programs[number];
    if (action.sa_flags & SA_RESETHAND)
        programs[number].sa_handler = SIG_DFL;
    spool_unlock();

    if (is_function(&action) && (action.sa_flags & SA_SIGINFO))
        action.sa_sigaction(number, details, context);
    else if (is_function(&action))
        action.sa_handler(number);
}

/* The kernel applies the program's mask and flags, as it would have. */
static struct sigaction in_front_of(const struct sigaction *action)
{
    struct sigaction front = *action;

    if (!is_function(action))
        front.sa_flags = SA_RESTART | SA_ONSTACK | (action->sa_flags & SA_NOCLDWAIT);

    /* Ignoring SIGCHLD also says that children leave no zombies. Other signals skip this flag. */
    if (action->sa_handler == SIG_IGN)
        front.sa_flags |= SA_NOCLDWAIT;
    front.sa_flags = (int)((unsigned)front.sa_flags & ~SA_RESETHAND) | SA_SIGINFO;
    front.sa_sigaction = on_signal;
    return front;
}

bool trigger_signal_is_ours(int number)
{
    return number >= 1 && number <= SIGNALS && (LOAD(ours) >> (number - 1) & 1) &&
           !runtime_in_vfork_child();
}

int trigger_signal_swap(sigaction_function *real_sigaction, int number,
                        const struct sigaction *action, struct sigaction *old)
{
    struct sigaction wanted = action ? *action : (struct sigaction){0};

    spool_lock();

    struct sigaction before = programs[number];

    /* A program that found our handler behind libc's back is putting back what it found. */
    if (wanted.sa_sigaction == on_signal)
        wanted = before;

    struct sigaction front = in_front_of(&wanted);
    int result = action ? real_sigaction(number, &front, NULL) : 0;

    if (action && result == 0)
        programs[number] = wanted;
    spool_unlock();

    if (old && result == 0)
        *old = before;
    return result;
}

void trigger_signals_install(void)
{
    for (int number = 1; number <= SIGNALS; number++) {
        uint64_t bit = UINT64_C(1) << (number - 1);
        struct sigaction found;

        if ((runtime_settings.stats_trigger.signals & bit) &&
            sigaction(number, NULL, &found) == 0 &&
            trigger_signal_swap(sigaction, number, &found, NULL) == 0)
            STORE(ours, ours | bit);
    }
}
