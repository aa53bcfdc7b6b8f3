/* The seccomp filter, which stops a thread at the calls that the tracer has to see. */
#ifndef IOTREE_IO_PROBES_KERNEL_TRACER_FILTER_H
#define IOTREE_IO_PROBES_KERNEL_TRACER_FILTER_H

#include "io_probes/kernel/tracer/launch.h"

/* Sets the reply's filter. Gives 0 or an error number. */
int filter_make(struct tracer_reply *reply);

#endif
