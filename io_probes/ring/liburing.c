/* liburing makes its system calls inline, so we stand in for its functions instead. It may be
 * loaded late. None of these has more than six arguments, and all give minus an error number. */
#include "io_probes/calls/system_call.h"
#include "io_probes/interpose.h"
#include "io_probes/late_binding.h"
#include "io_probes/ring/raw.h"
#include "io_probes/traced.h"

struct library_call {
    word_function *real;
    long words[6];
};

static int make_unmarked(const struct library_call *call)
{
    const long *a = call->words;

    return (int)call->real(a[0], a[1], a[2], a[3], a[4], a[5]);
}

static int make(const struct library_call *call)
{
    return traced_is_so() ? (int)traced_call(call->real, call->words, true) : make_unmarked(call);
}

/* The first release of the library lays its structure out in another way, and fails this. */
static bool is_understood(const struct liburing *theirs)
{
    const uint32_t *const counts[] = {theirs->sq.mask, theirs->sq.entries, theirs->cq.mask,
                                      theirs->cq.entries};
    struct reach reach = {0};

    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (!reach_has(&reach, counts[i], sizeof(uint32_t)))
            return false;
    return *counts[0] + 1 == *counts[1] && *counts[2] + 1 == *counts[3] && *counts[3] >= *counts[1];
}

/* Gives it held, or NULL. */
static struct ring *adopt(const struct liburing *theirs)
{
    if (!runtime_start())
        return NULL;
    if (!is_understood(theirs)) {
        ring_name_stranger();
        return NULL;
    }

    const struct ring_parameters parameters = {.sq_entries = *theirs->sq.entries,
                                               .cq_entries = *theirs->cq.entries,
                                               .flags = theirs->flags};
    struct ring *ring = ring_add(theirs->fd, &parameters);

    /* The library takes the submissions in their order, and may fill its array only later. */
    if (ring) {
        ring->memory = (struct ring_memory){.sq_head = theirs->sq.head,
                                            .sq_tail = theirs->sq.tail,
                                            .submissions = theirs->sq.submissions,
                                            .cq_head = theirs->cq.head,
                                            .cq_tail = theirs->cq.tail,
                                            .completions = theirs->cq.completions};
        ring_start(ring);
    }
    return ring;
}

static struct ring *before_call(const struct liburing *theirs, bool submits)
{
    struct ring *ring = ring_take_by_head(theirs->cq.head);

    if (!ring && !(ring = adopt(theirs)))
        return NULL;

    /* Up to release 2.1 its calls go through libc, so raw.c has met the ring first. */
    ring->memory.sq_array = NULL;
    ring_read_results(ring, false);
    if (submits)
        ring_read_requests(ring, theirs->sq.flushed, theirs->sq.prepared);
    ring_release(ring);
    return ring;
}

static int call_on_ring(const struct library_call *call, bool submits)
{
    struct ring *ring = before_call((const struct liburing *)call->words[0], submits);
    int result = make(call);

    ring_after_call(ring);
    return result;
}

static int submit(const struct library_call *call)
{
    return call_on_ring(call, true);
}

static int await(const struct library_call *call)
{
    return call_on_ring(call, false);
}

static int begin(const struct library_call *call)
{
    int result = make(call);

    if (result >= 0)
        before_call((const struct liburing *)call->words[1], false);
    return result;
}

static int end(const struct library_call *call)
{
    struct ring *ring = ring_take_by_head(((const struct liburing *)call->words[0])->cq.head);

    if (ring)
        ring_end(ring);
    return make(call);
}

/* `operation` and the rest are what the library will pass to io_uring_register. */
static int register_as(const struct library_call *call, unsigned operation, const void *argument,
                       long count)
{
    struct ring *ring = before_call((const struct liburing *)call->words[0], false);
    int result = make(call);

    ring_after_register(ring, operation, argument, (unsigned)count, result);
    return result;
}

static int register_files(const struct library_call *call)
{
    return register_as(call, RING_REGISTER_FILES, (const void *)call->words[1], call->words[2]);
}

static int register_tagged_files(const struct library_call *call)
{
    return register_as(call, RING_REGISTER_FILES, (const void *)call->words[1], call->words[3]);
}

static int update_files(const struct library_call *call)
{
    const struct ring_files update = {(uint32_t)call->words[1], .words = {call->words[2]}};

    return register_as(call, RING_REGISTER_FILES_UPDATE, &update, 0);
}

static int unregister_files(const struct library_call *call)
{
    return register_as(call, RING_UNREGISTER_FILES, NULL, 0);
}

/* The library also offers the bare system calls. Their ring is a tracer's, if there is one. */
static int make_bare(const struct library_call *call, long number)
{
    struct system_call bare = {.number = number};

    if (traced_is_so())
        return make_unmarked(call);

    memcpy(bare.arguments, call->words, sizeof bare.arguments);
    system_call_begin(&bare);

    int result = make_unmarked(call);

    system_call_end(&bare, MAX(result, -1));
    return result;
}

static int set_up(const struct library_call *call)
{
    return make_bare(call, SYS_io_uring_setup);
}

static int enter(const struct library_call *call)
{
    return make_bare(call, SYS_io_uring_enter);
}

static int register_anything(const struct library_call *call)
{
    return make_bare(call, SYS_io_uring_register);
}

#define STAND_IN(name, way)                                                \
    INTERPOSE(int, name, (long a, long b, long c, long d, long e, long f)) \
    {                                                                      \
        static void *next;                                                 \
                                                                           \
        if (UNLIKELY(!LOAD(next)))                                         \
            STORE(next, late_find(#name, __builtin_return_address(0)));    \
                                                                           \
        const struct library_call call = {LOAD(next), {a, b, c, d, e, f}}; \
                                                                           \
        return call.real ? way(&call) : -ENOSYS;                           \
    }

STAND_IN(io_uring_queue_init, begin)
STAND_IN(io_uring_queue_init_params, begin)
STAND_IN(io_uring_queue_init_mem, begin)
STAND_IN(io_uring_queue_exit, end)
STAND_IN(io_uring_resize_rings, end)

STAND_IN(io_uring_submit, submit)
STAND_IN(io_uring_submit_and_get_events, submit)
STAND_IN(io_uring_submit_and_wait, submit)
STAND_IN(io_uring_submit_and_wait_timeout, submit)
STAND_IN(io_uring_submit_and_wait_min_timeout, submit)
STAND_IN(io_uring_submit_and_wait_reg, submit)

STAND_IN(__io_uring_get_cqe, await)
STAND_IN(io_uring_get_events, await)
STAND_IN(io_uring_peek_batch_cqe, await)
STAND_IN(io_uring_wait_cqe_timeout, await)
STAND_IN(io_uring_wait_cqes, await)
STAND_IN(io_uring_wait_cqes_min_timeout, await)

STAND_IN(io_uring_register_files, register_files)
STAND_IN(io_uring_register_files_tags, register_tagged_files)
STAND_IN(io_uring_register_files_update, update_files)
STAND_IN(io_uring_register_files_update_tag, update_files)
STAND_IN(io_uring_unregister_files, unregister_files)

STAND_IN(io_uring_setup, set_up)
STAND_IN(io_uring_enter, enter)
STAND_IN(io_uring_enter2, enter)
STAND_IN(io_uring_register, register_anything)
