/* Keeps a signal that passes through the tracer from having effects that it would not have. */
#ifndef IOTREE_IO_PROBES_KERNEL_TRACER_SIGNALS_H
#define IOTREE_IO_PROBES_KERNEL_TRACER_SIGNALS_H

#include "io_probes/kernel/tracer/stop.h"
#include "io_probes/kernel/tracer/tracee.h"

/* The thread is about to get this signal. */
void signal_comes(struct traced_thread *thread, struct stop *stop, int number);

/* For a thread that `is_restarted`, which stops at the start and the end of each call. */
void signal_follow_restart(struct traced_thread *thread, struct stop *stop);

#endif
