/* The file systems that the job itself serves, through FUSE. A look at one would wait for its
 * server, which may be stopped and waiting for the tracer. */
#ifndef IOTREE_IO_PROBES_KERNEL_TRACER_OWN_MOUNTS_H
#define IOTREE_IO_PROBES_KERNEL_TRACER_OWN_MOUNTS_H

#include "io_probes/kernel/tracer/tracee.h"

/* The job is about to mount a file system of this type. */
void own_mounts_note(const char *type);

/* Whether looking a path up, as the thread would, may reach such a server. Any that is relative
 * may. */
bool own_mounts_may_hold(const struct traced_thread *thread, const char *path);

#endif
