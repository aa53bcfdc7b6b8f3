#include "io_probes/calls/kernel_aio.h"

#include "io_probes/calls/pending.h"

/* `address` is where the program has it. */
static void submit(struct reach *reach, const void *address, const struct iocb *request)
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
    uintptr_t buffers = request->aio_buf;

    if (code >= COUNT_OF(operations) || !operations[code].is_counted)
        return;

    if (operations[code].is_vector)
        buffers = posix_measure_vector(reach, (const void *)buffers, request->aio_nbytes).addresses;
    pending_add(address, (int)request->aio_fildes, operations[code].kind, (const void *)buffers,
                request->aio_offset);
}

long kernel_aio_before_submit(struct iocb *const *requests, long count)
{
    struct reach of_list = {0};
    struct reach of_requests = {0};
    long noted = 0;

    for (; noted < count; noted++) {
        const void *const *address = subject_try_bytes(&of_list, requests + noted, sizeof *address);
        const struct iocb *request =
            address ? subject_try_bytes(&of_requests, *address, sizeof *request) : NULL;

        if (!request)
            break;
        submit(&of_requests, *address, request);
    }
    return noted;
}

void kernel_aio_after_submit(struct iocb *const *requests, long noted, long accepted)
{
    for (long i = MAX(accepted, 0); i < noted; i++)
        pending_finish(*(const void *const *)subject_bytes(requests + i, sizeof(void *)), -1);
}

void kernel_aio_reaped(const struct io_event *events, long count)
{
    events = subject_bytes(events, (size_t)MAX(count, 0) * sizeof *events);
    for (long i = 0; i < count; i++)
        pending_finish_unbooked((const void *)events[i].obj, events[i].res);
}
