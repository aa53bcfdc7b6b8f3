/* libaio's functions are bare system calls, and are made here as such: the library itself may be
 * one that dlopen brought, and dlclose can take away. */
#include "io_probes/posix/kernel_aio.h"

#include "base/reach.h"
#include "base/syscall.h"
#include "io_probes/posix/pending.h"
#include "io_probes/versions.h"

static const void *vector_addresses(struct reach *reach, const struct iocb *request)
{
    const struct iovec *parts = (const struct iovec *)request->aio_buf;
    uintptr_t addresses = 0;

    if (request->aio_nbytes > UIO_MAXIOV ||
        !reach_has(reach, parts, request->aio_nbytes * sizeof *parts))
        return NULL;

    for (uint64_t i = 0; i < request->aio_nbytes; i++)
        addresses |= (uintptr_t)parts[i].iov_base;
    return (const void *)addresses;
}

static void submit(struct reach *reach, const struct iocb *request)
{
    static const struct {
        bool is_counted;
        bool is_vector;
        enum request_kind kind;
    } operations[] = {
        [IOCB_CMD_PREAD] = {true, false, REQUEST_READ},
        [IOCB_CMD_PWRITE] = {true, false, REQUEST_WRITE},
        [IOCB_CMD_FSYNC] = {true, false, REQUEST_FSYNC},
        [IOCB_CMD_FDSYNC] = {true, false, REQUEST_FDSYNC},
        [IOCB_CMD_PREADV] = {true, true, REQUEST_READ},
        [IOCB_CMD_PWRITEV] = {true, true, REQUEST_WRITE},
    };
    unsigned code = request->aio_lio_opcode;

    if (code < COUNT_OF(operations) && operations[code].is_counted)
        pending_add(request, (int)request->aio_fildes, operations[code].kind,
                    operations[code].is_vector ? vector_addresses(reach, request)
                                               : (const void *)request->aio_buf,
                    request->aio_offset);
}

long kernel_aio_submit(aio_context_t context, long count, struct iocb **requests)
{
    struct reach of_list = {0};
    struct reach of_requests = {0};
    long noted = 0;

    while (noted < count && reach_has(&of_list, requests + noted, sizeof(struct iocb *)) &&
           reach_has(&of_requests, requests[noted], sizeof(struct iocb)))
        submit(&of_requests, requests[noted++]);

    long accepted = SYSCALL(io_submit, context, count, requests);

    for (long i = accepted < 0 ? 0 : accepted; i < noted; i++)
        pending_finish(requests[i], -1);
    return accepted;
}

void kernel_aio_reaped(const struct io_event *events, long count)
{
    for (long i = 0; i < count; i++)
        pending_finish_unbooked((const void *)events[i].obj, events[i].res);
}

INTERPOSE(int, io_submit, (aio_context_t context, long count, struct iocb **requests))
{
    return (int)kernel_aio_submit(context, count, requests);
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
