/* The thread that dumps on a timer or a signal. It exists only with such a trigger, takes no
 * signal, and has descriptors of its own. */
#ifndef IOTREE_RUNTIME_TRIGGER_THREAD_H
#define IOTREE_RUNTIME_TRIGGER_THREAD_H

#include <stdbool.h>

/* Once, from a constructor. Forked children get a thread of their own. */
void trigger_thread_start(void);

/* The rest is for the interposers. Any thread may call them, and errno is kept. */

/* Ends the thread, after any dump under way. If it gives true, the second must follow. */
bool trigger_thread_pause(void);
void trigger_thread_resume(void);

/* Replaces the thread if its capabilities aren't the caller's. */
void trigger_thread_match_capabilities(void);

#endif
