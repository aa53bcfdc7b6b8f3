/* A call that the filter has stopped. */
#ifndef IOTREE_IO_PROBES_KERNEL_TRACER_CALL_H
#define IOTREE_IO_PROBES_KERNEL_TRACER_CALL_H

#include "io_probes/kernel/tracer/stop.h"
#include "io_probes/kernel/tracer/tracee.h"

/* At its start. The thread `is_in_call` afterwards if it is to stop at its end too. */
void call_begins(struct traced_thread *thread, struct stop *stop, struct moment stopped);
void call_ends(struct traced_thread *thread, struct stop *stop, struct moment stopped);

#endif
