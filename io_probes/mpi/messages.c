/* The MPI calls in which a rank waits for others. Most libraries spin in them, so from outside that
 * time looks like computing. request.c has the waits for requests. */
#include "io_probes/mpi/messages.h"

#include "io_probes/kernel/ledger.h"

void messages_add_time(uint64_t ns)
{
    if (SYSCALL(gettid) == SYSCALL(getpid))
        ledger_add_message_time(ns);
}

/* Every argument of these is a word or less, so one list serves all that have at most as many. */
#define BLOCKING(name, parameters, arguments)       \
    INTERPOSE_MPI(name, parameters, arguments)      \
    {                                               \
        uint64_t start = clock_coarse_ns();         \
                                                    \
        return messages_end(start, next arguments); \
    }

#define OF_SIX(name) \
    BLOCKING(name, (long a, long b, long c, long d, long e, long f), (a, b, c, d, e, f))
#define OF_NINE(name)                                                                        \
    BLOCKING(name, (long a, long b, long c, long d, long e, long f, long g, long h, long i), \
             (a, b, c, d, e, f, g, h, i))

OF_SIX(Barrier)
OF_SIX(Bcast)
OF_SIX(Allreduce)
OF_SIX(Reduce_scatter)
OF_SIX(Reduce_scatter_block)
OF_SIX(Scan)
OF_SIX(Exscan)
OF_SIX(Send)
OF_SIX(Ssend)
OF_SIX(Probe)
OF_SIX(Mprobe)
OF_SIX(Mrecv)
OF_SIX(Win_fence)
OF_NINE(Recv)
OF_NINE(Sendrecv_replace)
OF_NINE(Reduce)
OF_NINE(Gather)
OF_NINE(Gatherv)
OF_NINE(Scatter)
OF_NINE(Scatterv)
OF_NINE(Allgather)
OF_NINE(Allgatherv)
OF_NINE(Alltoall)
OF_NINE(Alltoallv)
OF_NINE(Alltoallw)
BLOCKING(Sendrecv,
         (long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k,
          long l),
         (a, b, c, d, e, f, g, h, i, j, k, l))
