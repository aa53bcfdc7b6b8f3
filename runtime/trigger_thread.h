/* The thread that dumps on a timer or a signal. It exists only with such a trigger, takes no
 * signal, and has descriptors of its own. */
#ifndef IOTREE_RUNTIME_TRIGGER_THREAD_H
#define IOTREE_RUNTIME_TRIGGER_THREAD_H

/* Once, from a constructor. Forked children get a thread of their own. */
void trigger_thread_start(void);

#endif
