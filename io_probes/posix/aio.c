/* POSIX asynchronous I/O. A request counts when a call first shows the program that it ended. */
#include "io_probes/calls/pending.h"
#include "io_probes/interpose.h"
#include "io_probes/traced.h"
#include "io_probes/versions.h"

#include <aio.h>
#include <errno.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <string.h>

static void submit(const struct aiocb *request, enum request_kind kind)
{
    traced_note_aio();
    pending_add(request, request->aio_fildes, kind, (const void *)request->aio_buf,
                request->aio_offset);
}

static int submitted(const struct aiocb *request, int result)
{
    if (result != 0)
        pending_finish(request, -1);
    return result;
}

/* From glibc's own fields, since a second aio_return would be undefined. */
static void finish_if_ended(const struct aiocb *request)
{
    if (request && FOLLOW(request->__error_code) != EINPROGRESS)
        pending_finish(request, request->__return_value);
}

static void finish_those_ended(const struct aiocb *const *list, int count)
{
    for (int i = 0; i < count; i++)
        finish_if_ended(list[i]);
}

static void submit_list(const struct aiocb *const *list, int count)
{
    for (int i = 0; i < count; i++) {
        int operation = list[i] ? list[i]->aio_lio_opcode : LIO_NOP;

        if (operation == LIO_READ || operation == LIO_WRITE)
            submit(list[i], operation == LIO_READ ? REQUEST_READ : REQUEST_WRITE);
    }
}

/* Before glibc 2.34 these functions are in librt, whose thread calls fsync and fdatasync as any
 * program does. Those calls are counted, so the request must not be. */
static bool is_sync_unseen(int flag)
{
    return (flag == O_SYNC || flag == O_DSYNC) && strverscmp(gnu_get_libc_version(), "2.34") >= 0;
}

#define TRANSFER(name, kind)                            \
    INTERPOSE(int, name, (struct aiocb * request))      \
    {                                                   \
        submit(request, kind);                          \
        return submitted(request, REAL(name)(request)); \
    }

#define SYNC(name)                                                             \
    INTERPOSE(int, name, (int flag, struct aiocb *request))                    \
    {                                                                          \
        if (is_sync_unseen(flag))                                              \
            submit(request, flag == O_DSYNC ? REQUEST_FDSYNC : REQUEST_FSYNC); \
        return submitted(request, REAL(name)(flag, request));                  \
    }

/* Without waiting, the requests may be freed by their notification before the call returns. */
#define LIST(name)                                                                          \
    INTERPOSE_VERSIONS(LIO_LISTIO_VERSIONS, int, name,                                      \
                       (int mode, const struct aiocb *const *list, int count, void *event), \
                       (mode, list, count, event))                                          \
    {                                                                                       \
        if (mode == LIO_WAIT || mode == LIO_NOWAIT)                                         \
            submit_list(list, count);                                                       \
                                                                                            \
        int result = next(mode, list, count, event);                                        \
                                                                                            \
        if (mode == LIO_WAIT)                                                               \
            finish_those_ended(list, count);                                                \
        return result;                                                                      \
    }

#define SUSPEND(name)                                                                       \
    INTERPOSE(int, name, (const struct aiocb *const *list, int count, const void *timeout)) \
    {                                                                                       \
        int result = REAL(name)(list, count, timeout);                                      \
                                                                                            \
        if (result == 0)                                                                    \
            finish_those_ended(list, count);                                                \
        return result;                                                                      \
    }

#define ASK(type, name)                             \
    INTERPOSE(type, name, (struct aiocb * request)) \
    {                                               \
        type answer = REAL(name)(request);          \
                                                    \
        finish_if_ended(request);                   \
        return answer;                              \
    }

TRANSFER(aio_read, REQUEST_READ)
TRANSFER(aio_read64, REQUEST_READ)
TRANSFER(aio_write, REQUEST_WRITE)
TRANSFER(aio_write64, REQUEST_WRITE)
SYNC(aio_fsync)
SYNC(aio_fsync64)
LIST(lio_listio)
LIST(lio_listio64)
SUSPEND(aio_suspend)
SUSPEND(aio_suspend64)
ASK(int, aio_error)
ASK(int, aio_error64)
ASK(ssize_t, aio_return)
ASK(ssize_t, aio_return64)
