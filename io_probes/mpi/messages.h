/* Times the main thread's waits for other ranks. The coarse clock costs a few nanoseconds, and
 * moves on at the kernel's ticks. So each tick goes to the call that it falls in, which adds up to
 * the right time over many short calls too. */
#ifndef IOTREE_IO_PROBES_MPI_MESSAGES_H
#define IOTREE_IO_PROBES_MPI_MESSAGES_H

#include "base/clock.h"
#include "io_probes/mpi/call.h"

void messages_add_time(uint64_t ns);

/* After a call that began at `start`, by clock_coarse_ns. It gives `result`. */
static inline int messages_end(uint64_t start, int result)
{
    uint64_t end = clock_coarse_ns();

    if (UNLIKELY(end != start))
        messages_add_time(end - start);
    return result;
}

#endif
