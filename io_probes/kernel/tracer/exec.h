/* A traced process has called exec, and its new program has not run yet. */
#ifndef IOTREE_IO_PROBES_KERNEL_TRACER_EXEC_H
#define IOTREE_IO_PROBES_KERNEL_TRACER_EXEC_H

#include "io_probes/kernel/tracer/tracee.h"

/* Learns what the program is, and whether it is to be counted. */
void exec_note_program(struct traced_thread *thread);

#endif
