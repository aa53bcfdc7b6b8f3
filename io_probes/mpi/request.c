#include "io_probes/mpi/file.h"

#include "base/buffer.h"
#include "io_probes/mpi/messages.h"

#include <pthread.h>

struct pending {
    mpi_handle request;
    struct mpi_access access;
    const void *place; /* of its handle, while a wait or a test has that */
};

/* While there is none, a test costs one comparison more. */
static size_t pending_count;
static struct buffer pendings;
static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;

/* A wait or a test of some requests, as far as it concerns ours. */
struct completion {
    const char *requests;
    size_t count;
    char *statuses;
    struct mpi_status few[8]; /* a test in a loop shouldn't map memory each time */
    struct buffer spare;
};

static struct pending *pending_at(size_t index)
{
    return (struct pending *)pendings.bytes + index;
}

static mpi_handle request_at(const void *place)
{
    mpi_handle request = 0;

    memcpy(&request, place, mpi.handle_size);
    return request;
}

static void count_and_drop(size_t index, const void *status)
{
    mpi_count_bytes(&pending_at(index)->access, status);
    STORE(pending_count, pending_count - 1);
    *pending_at(index) = *pending_at(pending_count);
    pendings.size -= sizeof(struct pending);
}

bool requests_add(const struct mpi_access *access, const void *request)
{
    const struct pending pending = {request_at(request), *access, NULL};

    if (pending.request == mpi.no_request)
        return false;

    pthread_mutex_lock(&guard);

    size_t before = pending_count;

    buffer_add(&pendings, &pending, sizeof pending);
    STORE(pending_count, pendings.size / sizeof pending);

    bool is_added = pending_count > before;

    pthread_mutex_unlock(&guard);
    return is_added;
}

void requests_abandon(const struct mpi_file *file)
{
    pthread_mutex_lock(&guard);
    for (size_t i = pending_count; i-- > 0;)
        if (!file || pending_at(i)->access.file == file)
            count_and_drop(i, NULL);
    pthread_mutex_unlock(&guard);
}

/* Notes where our requests stand, and gives the statuses that the call is to fill. */
static void *prepare(struct completion *call, const void *requests, int count, void *statuses,
                     int status_count)
{
    bool is_ours = false;

    *call = (struct completion){.requests = requests,
                                .count = requests && count > 0 ? (size_t)count : 0,
                                .statuses = statuses};
    pthread_mutex_lock(&guard);
    for (size_t i = 0; i < call->count; i++) {
        const char *place = call->requests + i * mpi.handle_size;

        for (size_t j = 0; j < pending_count; j++) {
            if (pending_at(j)->request == request_at(place) && !pending_at(j)->place) {
                pending_at(j)->place = place;
                is_ours = true;
                break;
            }
        }
    }
    pthread_mutex_unlock(&guard);

    if (!is_ours)
        call->count = 0;
    if (is_ours && statuses == mpi.no_status)
        call->statuses = (size_t)status_count <= COUNT_OF(call->few)
                             ? (char *)call->few
                             : buffer_reserve(&call->spare, (size_t)status_count * mpi.status_size);
    return call->statuses ? call->statuses : statuses;
}

/* `indices` says which request each status is of; without it they are in the same order. */
static const void *status_of(const struct completion *call, size_t index, const int *indices,
                             int completed)
{
    if (!call->statuses)
        return NULL;
    if (!indices)
        return call->statuses + index * mpi.status_size;

    for (int i = 0; i < completed; i++)
        if ((size_t)indices[i] == index)
            return call->statuses + (size_t)i * mpi.status_size;
    return NULL;
}

/* A request that has completed is null by now. */
static int finish(struct completion *call, int result, const int *indices, int completed)
{
    pthread_mutex_lock(&guard);
    for (size_t i = call->count ? pending_count : 0; i-- > 0;) {
        const void *place = pending_at(i)->place;
        size_t index = ((uintptr_t)place - (uintptr_t)call->requests) / mpi.handle_size;

        if (index >= call->count)
            continue;

        pending_at(i)->place = NULL;
        if (request_at(place) == mpi.no_request)
            count_and_drop(i, result == MPI_OK ? status_of(call, index, indices, completed) : NULL);
    }
    pthread_mutex_unlock(&guard);

    buffer_free(&call->spare);
    return result;
}

static bool has_ours(const struct completion *call)
{
    return call->count > 0;
}

/* A wait is always entered, as its time goes to other ranks unless a request of ours is in it. */
#define COMPLETING(name, waits, count, status_count, indices, completed, parameters, arguments)  \
    INTERPOSE_MPI_IF(name, mpi_outermost, (waits) || LOAD(pending_count), parameters, arguments) \
    {                                                                                            \
        uint64_t start = clock_coarse_ns();                                                      \
        struct completion call;                                                                  \
                                                                                                 \
        if (!LOAD(pending_count))                                                                \
            return messages_end(start, next arguments);                                          \
                                                                                                 \
        statuses = prepare(&call, requests, count, statuses, status_count);                      \
                                                                                                 \
        int result = next arguments;                                                             \
                                                                                                 \
        if (!has_ours(&call))                                                                    \
            messages_end(start, result);                                                         \
        return finish(&call, result, indices, result == MPI_OK ? (completed) : 0);               \
    }

#define SOME(name, waits)                                                            \
    COMPLETING(name, waits, count, count, indices, *done,                            \
               (int count, void *requests, int *done, int *indices, void *statuses), \
               (count, requests, done, indices, statuses))

COMPLETING(Wait, true, 1, 1, NULL, 0, (void *requests, void *statuses), (requests, statuses))
COMPLETING(Test, false, 1, 1, NULL, 0, (void *requests, int *done, void *statuses),
           (requests, done, statuses))
COMPLETING(Waitall, true, count, count, NULL, 0, (int count, void *requests, void *statuses),
           (count, requests, statuses))
COMPLETING(Testall, false, count, count, NULL, 0,
           (int count, void *requests, int *done, void *statuses),
           (count, requests, done, statuses))
COMPLETING(Waitany, true, count, 1, index, 1,
           (int count, void *requests, int *index, void *statuses),
           (count, requests, index, statuses))
COMPLETING(Testany, false, count, 1, index, 1,
           (int count, void *requests, int *index, int *done, void *statuses),
           (count, requests, index, done, statuses))
SOME(Waitsome, true)
SOME(Testsome, false)

INTERPOSE_MPI_IF(Request_free, mpi_outermost, LOAD(pending_count), (void *request), (request))
{
    struct completion call;

    prepare(&call, request, 1, mpi.no_status, 0);
    call.statuses = NULL;
    return finish(&call, next(request), NULL, 0);
}
