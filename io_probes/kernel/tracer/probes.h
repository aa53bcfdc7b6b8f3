/* The tracer's half of its pact with the probes (pact.h). Each function needs the thread to be the
 * subject, and does nothing for a program without probes. */
#ifndef IOTREE_IO_PROBES_KERNEL_TRACER_PROBES_H
#define IOTREE_IO_PROBES_KERNEL_TRACER_PROBES_H

#include "io_probes/kernel/tracer/stop.h"
#include "io_probes/kernel/tracer/tracee.h"

/* Whether the call is a message of theirs, which it then answers. */
bool probes_hear(struct traced_thread *thread, struct stop *stop);

/* Whether they count the thread's call, or make it for themselves. */
bool probes_have(struct traced_thread *thread, struct stop *stop);

/* Such a call is let go now, and its stop is to be kept out of its time. */
void probes_note_stop(struct traced_thread *thread, const struct stop *stop, struct moment stopped);

/* Before the tracer counts a call, it forgets what the probes' calls may have changed. Before and
 * after that call, it makes them forget what the call changes. */
void probes_before_call(struct traced_thread *thread);
void probes_after_call(struct traced_thread *thread, long result);

/* Another process now shares its open files. */
void probes_share_positions(struct traced_thread *thread);

#endif
