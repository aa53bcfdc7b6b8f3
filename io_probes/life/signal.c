/* The calls that install a handler. For a signal that triggers a dump, the program's handler goes
 * behind ours, and the program sees only its own. */
#include "io_probes/interpose.h"
#include "runtime/triggers.h"

typedef void (*handler_function)(int number);

#define SIGACTION(name)                                                                       \
    INTERPOSE(int, name, (int number, const struct sigaction *action, struct sigaction *old)) \
    {                                                                                         \
        if (trigger_signal_is_ours(number))                                                   \
            return trigger_signal_swap(REAL(name), number, action, old);                      \
        return REAL(name)(number, action, old);                                               \
    }

SIGACTION(sigaction)
SIGACTION(__sigaction)

static handler_function swap_handler(int number, handler_function handler, unsigned flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = (int)flags};
    struct sigaction old;

    if (flags & SA_RESTART)
        sigaddset(&action.sa_mask, number);
    return interposed_sigaction(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

#define SIGNAL(name, flags)                                                   \
    INTERPOSE(handler_function, name, (int number, handler_function handler)) \
    {                                                                         \
        if (trigger_signal_is_ours(number) && handler != SIG_ERR)             \
            return swap_handler(number, handler, flags);                      \
        return REAL(name)(number, handler);                                   \
    }

SIGNAL(signal, SA_RESTART)
SIGNAL(bsd_signal, SA_RESTART)
SIGNAL(ssignal, SA_RESTART)
SIGNAL(sysv_signal, SA_RESETHAND | SA_NODEFER)
SIGNAL(__sysv_signal, SA_RESETHAND | SA_NODEFER)

INTERPOSE(int, sigignore, (int number))
{
    if (trigger_signal_is_ours(number))
        return swap_handler(number, SIG_IGN, 0) == SIG_ERR ? -1 : 0;
    return REAL(sigignore)(number);
}

/* It unblocks the signal, or with SIG_HOLD blocks it, and gives SIG_HOLD if it was blocked. */
INTERPOSE(handler_function, sigset, (int number, handler_function handler))
{
    struct sigaction old;
    sigset_t only;
    sigset_t blocked;

    if (!trigger_signal_is_ours(number))
        return REAL(sigset)(number, handler);

    if (handler == SIG_HOLD)
        interposed_sigaction(number, NULL, &old);
    else
        old.sa_handler = swap_handler(number, handler, 0);

    sigemptyset(&only);
    sigaddset(&only, number);
    sigprocmask(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, &only, &blocked);
    return sigismember(&blocked, number) ? SIG_HOLD : old.sa_handler;
}
