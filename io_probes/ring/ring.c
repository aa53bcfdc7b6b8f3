#include "io_probes/ring/ring.h"

#include "base/hash.h"
#include "base/pages.h"
#include "io_probes/life/blind_spot.h"

#include <poll.h>
#include <sys/stat.h>

/* A holder that siglongjmp took away never comes back, so nobody waits for ever. */
#define LONGEST_WAIT_NS NS_PER_SECOND

/* The descriptors that are searched at exit for rings that we never saw. */
enum { FIRST_TRIED = 3, TRIED = 32 };

/* Oldest first. */
struct request_list {
    struct request *first;
    struct request *last;
};

/* The list only grows, and an ended ring's entry serves the next. */
static PER_PROCESS struct ring *rings;
static THREAD_LOCAL struct ring *last_used;

#define EACH_RING(ring)                                              \
    for (struct ring *ring = FOLLOW(rings); ring; ring = ring->next) \
        if (FOLLOW(ring->stamp) == current_stamp())

/* Holding and finding. */

static bool hold(struct ring *ring)
{
    const void *self = &last_used;
    uint64_t deadline = 0;

    for (const void *holder = NULL; !__atomic_compare_exchange_n(
             &ring->holder, &holder, self, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
         holder = NULL) {
        deadline = deadline ? deadline : clock_steady_ns() + LONGEST_WAIT_NS;
        if (holder == self || clock_steady_ns() > deadline)
            return false;
        SYSCALL(sched_yield);
    }
    return true;
}

bool ring_take(struct ring *ring)
{
    if (!ring || FOLLOW(ring->stamp) != current_stamp() || runtime_in_vfork_child())
        return false;

    if (!hold(ring)) {
        /* It is given up. Any other stamp keeps its entry from being used again. */
        PUBLISH(ring->stamp, 1);
        blind_spot_here(BLIND_IO_URING_AT);
        return false;
    }
    if (LOAD(ring->stamp) == current_stamp()) {
        last_used = ring;
        return true;
    }
    ring_release(ring);
    return false;
}

void ring_release(struct ring *ring)
{
    PUBLISH(ring->holder, NULL);
}

struct ring *ring_take_by_fd(int fd)
{
    if (last_used && LOAD(last_used->fd) == fd && ring_take(last_used))
        return last_used;

    EACH_RING (ring)
        if (LOAD(ring->fd) == fd && ring_take(ring))
            return ring;
    return NULL;
}

struct ring *ring_take_by_head(const uint32_t *cq_head)
{
    if (last_used && LOAD(last_used->memory.cq_head) == cq_head && ring_take(last_used))
        return last_used;

    EACH_RING (ring)
        if (LOAD(ring->memory.cq_head) == cq_head && ring_take(ring))
            return ring;
    return NULL;
}

static struct ring *take_spare(void)
{
    for (struct ring *ring = FOLLOW(rings); ring; ring = ring->next) {
        if (FOLLOW(ring->stamp) || !hold(ring))
            continue;
        if (!LOAD(ring->stamp))
            return ring;
        ring_release(ring);
    }

    struct ring *ring = pages_keep(sizeof *ring);

    if (!ring)
        return NULL;

    hold(ring);
    ring->next = FOLLOW(rings);
    while (!__atomic_compare_exchange_n(&rings, &ring->next, ring, true, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE))
        continue;
    return ring;
}

static size_t size_of_lists(const struct ring *ring)
{
    return ring->parameters.cq_entries * sizeof(struct request_list);
}

struct ring *ring_add(int fd, const struct ring_parameters *parameters)
{
    if (!runtime_start())
        return NULL;

    /* The ring that had this number was closed, though its memory may still be in use. */
    struct ring *ring = fd < 0 ? NULL : ring_take_by_fd(fd);

    if (ring && ring->is_ready) {
        STORE(ring->fd, -1);
        ring_release(ring);
    } else if (ring) {
        ring_end(ring);
    }

    if (!(ring = take_spare())) {
        blind_spot_here(BLIND_IO_URING_AT);
        return NULL;
    }

    STORE(ring->fd, fd);
    ring->parameters = *parameters;
    ring->is_named = false;
    PUBLISH(ring->stamp, current_stamp());

    /* A thread of the kernel's takes a polled ring's requests, with no call that tells us when. */
    if (parameters->flags & (RING_SETUP_SQPOLL | ~(uint32_t)RING_SETUP_KNOWN))
        ring_name_as_blind(ring);
    return ring;
}

void ring_name_as_blind(struct ring *ring)
{
    if (!ring->is_named)
        blind_spot_here(BLIND_IO_URING_AT);
    ring->is_named = true;
}

void ring_name_stranger(void)
{
    static PER_PROCESS uint64_t named_in; /* a stamp */

    if (!subject_has_other_counter() &&
        __atomic_exchange_n(&named_in, current_stamp(), __ATOMIC_RELAXED) != current_stamp())
        blind_spot_here(BLIND_IO_URING_AT);
}

void ring_start(struct ring *ring)
{
    if (ring->is_ready || (ring->parameters.flags & ~(uint32_t)RING_SETUP_KNOWN))
        return;

    ring->pending = pages_map(size_of_lists(ring));
    ring->is_ready = ring->pending != NULL;
    ring->sq_seen = ring_word(ring->memory.sq_head);
    ring->cq_seen = ring_word(ring->memory.cq_tail);
    if (!ring->is_ready || ring->sq_seen)
        ring_name_as_blind(ring);
}

/* Requests. */

static struct request_list *list_of(const struct ring *ring, uint64_t user_data)
{
    return &ring->pending[hash_mix(0, user_data) & (ring->parameters.cq_entries - 1)];
}

static void give_back(struct ring *ring, struct request *request)
{
    request_free(request);
    request->next = ring->spares;
    ring->spares = request;
}

/* NULL if nothing is to be kept of it. */
static struct request *note_request(struct ring *ring, uint32_t index, struct reach *reach)
{
    size_t size = sizeof(struct ring_submission) << !!(ring->parameters.flags & RING_SETUP_SQE128);
    struct request *request =
        ring->spares ? ring->spares : arena_allocate(&ring->requests, sizeof *request);

    if (!request) {
        ring_name_as_blind(ring);
        return NULL;
    }

    ring->spares = request->next;
    memcpy(&request->sent, subject_bytes(ring->memory.submissions + index * size, size),
           sizeof request->sent);
    if (!request_begin(request, &ring->files, reach))
        ring_name_as_blind(ring);
    if (request->sent.flags & RING_SQE_CQE_SKIP_SUCCESS) {
        give_back(ring, request);
        return NULL;
    }

    struct request_list *list = list_of(ring, request->sent.user_data);

    request->next = NULL;
    *(list->first ? &list->last->next : &list->first) = request;
    list->last = request;
    ring->transfers += request->moves_bytes;
    return request;
}

void ring_read_requests(struct ring *ring, uint32_t first, uint32_t end)
{
    uint32_t entries = ring->parameters.sq_entries;
    struct request *batch = NULL;
    struct reach reach = {0};

    if (!ring->is_ready || end - first > entries)
        return;

    if (ring->sq_seen - first > entries) {
        ring_name_as_blind(ring);
        ring->sq_seen = first;
    }

    for (; ring->sq_seen - first < end - first; ring->sq_seen++) {
        uint32_t place = ring->sq_seen & (entries - 1);
        uint32_t index = ring->memory.sq_array ? ring_word(ring->memory.sq_array + place) : place;
        struct request *request = index < entries ? note_request(ring, index, &reach) : NULL;

        if (request) {
            request->next_in_batch = batch;
            batch = request;
        }
    }
    for (; batch; batch = batch->next_in_batch)
        batch->depth = ring->transfers;
}

/* Results. */

/* Requests may share their user data, and end in any order. The oldest that expects just this
 * result gets it, or else the oldest that can have given it. `before` gets the one before it. */
static struct request *find_request(struct ring *ring, const struct ring_completion *done,
                                    struct request **before)
{
    struct request *found = NULL;
    struct request *previous = NULL;
    bool is_in_doubt = false;

    for (struct request *request = list_of(ring, done->user_data)->first; request;
         previous = request, request = request->next) {
        if (request->sent.user_data != done->user_data || !request_may_give(request, done->result))
            continue;

        bool is_expected = request_expects(request, done->result);

        if (is_expected || !found) {
            found = request;
            *before = previous;
        }
        if (is_expected)
            return found;
        is_in_doubt |= request != found && !requests_are_alike(found, request);
    }

    if (is_in_doubt)
        ring_name_as_blind(ring);
    return found;
}

static void take_result(struct ring *ring, const struct ring_completion *done, uint64_t end,
                        bool is_fresh)
{
    struct request_list *list = list_of(ring, done->user_data);
    struct request *before = NULL;
    struct request *request = find_request(ring, done, &before);

    if (!request)
        return;

    if (!request_count(request, &ring->files, done->result, ticks_between(request->call.start, end),
                       is_fresh))
        ring_name_as_blind(ring);
    if (done->flags & RING_CQE_F_MORE)
        return;

    *(before ? &before->next : &list->first) = request->next;
    if (list->last == request)
        list->last = before;
    ring->transfers -= request->moves_bytes;
    give_back(ring, request);
}

void ring_read_results(struct ring *ring, bool is_fresh)
{
    uint32_t entries = ring->parameters.cq_entries;
    size_t size = sizeof(struct ring_completion) << !!(ring->parameters.flags & RING_SETUP_CQE32);

    if (!ring->is_ready)
        return;

    /* A result that came between two calls held nobody up after the first of them. */
    uint64_t end = is_fresh ? call_end(0) : ring->looked_at;
    uint32_t tail = ring_word(ring->memory.cq_tail);

    ring->looked_at = end;
    if (tail - ring->cq_seen > entries) {
        ring_name_as_blind(ring);
        ring->cq_seen = tail - entries;
    }

    for (; ring->cq_seen != tail; ring->cq_seen++) {
        const char *address = ring->memory.completions + (ring->cq_seen & (entries - 1)) * size;
        struct ring_completion done;

        memcpy(&done, subject_bytes(address, sizeof done), sizeof done);
        take_result(ring, &done, end, is_fresh);
    }
}

void ring_after_call(struct ring *ring)
{
    if (ring_take(ring)) {
        ring_read_results(ring, true);
        ring_release(ring);
    }
}

/* Ends. */

/* A program may free memory that it gave to a ring, and never end the ring. */
static bool is_in_reach(const struct ring *ring)
{
    struct reach reach = {0};

    return ring->is_ready && subject_try_bytes(&reach, ring->memory.sq_head, sizeof(uint32_t)) &&
           subject_try_bytes(&reach, ring->memory.cq_tail, sizeof(uint32_t));
}

void ring_end(struct ring *ring)
{
    if (is_in_reach(ring)) {
        ring_read_results(ring, false);
        if ((int32_t)(ring_word(ring->memory.sq_head) - ring->sq_seen) > 0)
            ring_name_as_blind(ring);
    }

    for (uint32_t i = 0; ring->pending && i < ring->parameters.cq_entries; i++) {
        for (struct request *request = ring->pending[i].first; request; request = request->next) {
            if (request->is_of_file)
                ring_name_as_blind(ring);
            request_free(request);
        }
    }

    if (ring->pending)
        pages_unmap(ring->pending, size_of_lists(ring));
    arena_free(&ring->requests);
    fixed_files_free(&ring->files);
    ring->memory = (struct ring_memory){0};
    ring->pending = NULL;
    ring->spares = NULL;
    ring->transfers = 0;
    ring->is_ready = false;
    PUBLISH(ring->stamp, 0);
    ring_release(ring);
}

void rings_end_within(const void *address, size_t size)
{
    EACH_RING (ring) {
        const void *parts[] = {LOAD(ring->memory.sq_head), LOAD(ring->memory.cq_head),
                               LOAD(ring->memory.submissions)};
        bool is_within = false;

        for (size_t i = 0; i < COUNT_OF(parts); i++)
            is_within |= parts[i] && (uintptr_t)parts[i] - (uintptr_t)address < size;
        if (is_within && ring_take(ring))
            ring_end(ring);
    }
}

void rings_settle(void)
{
    EACH_RING (ring) {
        if (!ring_take(ring))
            continue;
        if (is_in_reach(ring))
            ring_read_results(ring, false);
        ring_release(ring);
    }
}

void ring_suspect(int fd)
{
    static const char link[] = "anon_inode:[io_uring]";
    char target[sizeof link] = "";
    struct stat status = {0};

    if (subject_has_other_counter())
        return;

    /* A forked child holds its parent's rings too. */
    for (const struct ring *ring = FOLLOW(rings); ring; ring = ring->next)
        if (FOLLOW(ring->stamp) && LOAD(ring->fd) == fd)
            return;

    /* /proc is slow, and an anonymous inode has no type. */
    if (subject_status(fd, &status) < 0 || (status.st_mode & S_IFMT))
        return;

    subject_descriptor_link(fd, target, sizeof target - 1);
    if (strcmp(target, link) == 0)
        blind_spot_here(BLIND_IO_URING_AT);
}

static void suspect_lowest_descriptors(void)
{
    struct pollfd tried[TRIED];

    for (int i = 0; i < TRIED; i++) {
        const struct descriptor *known = descriptor_at(FIRST_TRIED + i);
        bool is_file = descriptor_is_known(known) && LOAD(known->node);

        tried[i] = (struct pollfd){.fd = is_file ? -1 : FIRST_TRIED + i};
    }

    SYSCALL(ppoll, tried, TRIED, &(struct timespec){0});
    for (int i = 0; i < TRIED; i++)
        if (tried[i].fd >= 0 && !(tried[i].revents & POLLNVAL))
            ring_suspect(tried[i].fd);
}

void rings_end(void)
{
    EACH_RING (ring)
        if (ring_take(ring))
            ring_end(ring);
}

void rings_finish(void)
{
    suspect_lowest_descriptors();
    rings_end();
}
