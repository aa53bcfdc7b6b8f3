/* Dumps on a timer or a signal. A handler in front of the program's own asks for one. Under
 * `iotree run` they are made from outside. Without it a thread makes them, which exists only with
 * such a trigger, takes no signal, and has descriptors of its own. */
#ifndef IOTREE_RUNTIME_TRIGGERS_H
#define IOTREE_RUNTIME_TRIGGERS_H

#include <signal.h>
#include <stdbool.h>

typedef int sigaction_function(int number, const struct sigaction *action, struct sigaction *old);

/* Once, from a constructor. Forked children get dumps of their own. */
void triggers_start(void);

/* These two are for the interposers, and any thread or signal handler may call them. The second
 * acts as sigaction would if our handler weren't there. */
bool trigger_signal_is_ours(int number);
int trigger_signal_swap(sigaction_function *real_sigaction, int number,
                        const struct sigaction *action, struct sigaction *old);

/* The rest is for the interposers too. Any thread may call them, and errno is kept. */

/* Ends the thread, after any dump under way. If it gives true, the second must follow. */
bool trigger_thread_pause(void);
void trigger_thread_resume(void);

/* Replaces the thread if its capabilities aren't the caller's. */
void trigger_thread_match_capabilities(void);

#endif
