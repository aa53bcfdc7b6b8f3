/* The handler of the signals that trigger a dump. It stands in front of the program's own. */
#ifndef IOTREE_RUNTIME_TRIGGER_SIGNAL_H
#define IOTREE_RUNTIME_TRIGGER_SIGNAL_H

#include <signal.h>
#include <stdbool.h>

typedef int sigaction_function(int number, const struct sigaction *action, struct sigaction *old);

/* Once, from a constructor. */
void trigger_signals_install(void);

/* These two are for the interposers, and any thread or signal handler may call them. The second
 * acts as sigaction would if our handler weren't there. */
bool trigger_signal_is_ours(int number);
int trigger_signal_swap(sigaction_function *real_sigaction, int number,
                        const struct sigaction *action, struct sigaction *old);

#endif
