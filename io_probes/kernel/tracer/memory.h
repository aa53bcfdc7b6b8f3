/* The memory of a traced thread. */
#ifndef IOTREE_IO_PROBES_KERNEL_TRACER_MEMORY_H
#define IOTREE_IO_PROBES_KERNEL_TRACER_MEMORY_H

#include "io_probes/kernel/tracer/tracee.h"

/* False, with errno, unless all of it could be read or written. */
bool memory_read(const struct traced_thread *thread, uintptr_t address, void *bytes, size_t size);
bool memory_write(const struct traced_thread *thread, uintptr_t address, const void *bytes,
                  size_t size);

/* Before Linux 6.10, no other process can read a ring's queues in that way. So where the thread has
 * mapped a ring, we map it too. That also spares a system call for each word. */
void memory_mirror(const struct traced_thread *thread, uintptr_t address, size_t size, int fd,
                   off_t offset);

/* Where we have those bytes, or NULL. */
const void *memory_mirrored(const struct tracee *process, uintptr_t address, size_t size);

/* Those that overlap a range. A mirror keeps its ring alive, so it must go with the original. */
void memory_drop_mirrors(struct tracee *process, uintptr_t address, size_t size);

#endif
