/* libaio's functions are bare system calls, and are made here as such: the library itself may be
 * one that dlopen brought, and dlclose can take away. */
#include "io_probes/calls/kernel_aio.h"
#include "base/syscall.h"
#include "io_probes/versions.h"

INTERPOSE(int, io_submit, (aio_context_t context, long count, struct iocb **requests))
{
    long noted = kernel_aio_before_submit(requests, count);
    long accepted = SYSCALL(io_submit, context, count, requests);

    kernel_aio_after_submit(requests, noted, accepted);
    return (int)accepted;
}

/* Its first version had other parameters, and its callers go straight to libaio. */
EXPORT_VERSION(int, io_getevents, "io_getevents@@LIBAIO_0.4",
               (aio_context_t context, long least, long most, struct io_event *events,
                void *timeout))
{
    long count = SYSCALL(io_getevents, context, least, most, events, timeout);

    kernel_aio_reaped(events, count);
    return (int)count;
}

INTERPOSE(int, io_pgetevents,
          (aio_context_t context, long least, long most, struct io_event *events, void *timeout,
           const void *signals))
{
    struct {
        const void *set;
        size_t size;
    } mask = {signals, sizeof(uint64_t)};
    long count = SYSCALL(io_pgetevents, context, least, most, events, timeout, &mask);

    kernel_aio_reaped(events, count);
    return (int)count;
}
