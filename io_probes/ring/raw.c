#include "io_probes/ring/raw.h"

static void place_submissions(struct ring *ring, const char *base)
{
    const struct ring_parameters *told = &ring->parameters;
    struct ring_memory *memory = &ring->memory;

    STORE(memory->sq_head, (const uint32_t *)(base + told->sq.head));
    memory->sq_tail = (const uint32_t *)(base + told->sq.tail);
    memory->sq_array =
        told->flags & RING_SETUP_NO_SQARRAY ? NULL : (const uint32_t *)(base + told->sq.array);
}

static void place_completions(struct ring *ring, const char *base)
{
    const struct ring_parameters *told = &ring->parameters;
    struct ring_memory *memory = &ring->memory;

    STORE(memory->cq_head, (const uint32_t *)(base + told->cq.head));
    memory->cq_tail = (const uint32_t *)(base + told->cq.tail);
    memory->completions = base + told->cq.completions;
}

/* Since Linux 5.4 the first mapping has both queues. A program may still make it only as long as
 * its own queue is, and then makes another. */
static void place(struct ring *ring, const char *address, long offset)
{
    if (offset == RING_OFF_SQ_RING)
        place_submissions(ring, address);
    if (offset == RING_OFF_CQ_RING || (offset == RING_OFF_SQ_RING && !ring->memory.cq_head))
        place_completions(ring, address);
    if (offset == RING_OFF_SQES)
        STORE(ring->memory.submissions, address);
}

/* The program may have mapped less than the queues take, if it knows that it needs no more. */
static void start_if_whole(struct ring *ring)
{
    const struct ring_parameters *told = &ring->parameters;
    const struct ring_memory *memory = &ring->memory;
    struct reach reach = {0};

    if (!ring->is_ready && memory->sq_head && memory->submissions &&
        subject_try_bytes(&reach, memory->completions,
                          told->cq_entries * sizeof(struct ring_completion)))
        ring_start(ring);
}

void ring_after_setup(int fd, const struct ring_parameters *parameters)
{
    parameters = subject_bytes(parameters, sizeof *parameters);

    struct ring *ring = ring_add(fd, parameters);

    if (!ring)
        return;

    if (parameters->flags & RING_SETUP_NO_MMAP) {
        place(ring, (const char *)parameters->cq.own_memory, RING_OFF_SQ_RING);
        place(ring, (const char *)parameters->sq.own_memory, RING_OFF_SQES);
        start_if_whole(ring);
    }
    ring_release(ring);
}

void ring_after_map(int fd, const char *address, long offset)
{
    struct ring *ring = ring_take_by_fd(fd);

    if (!ring) {
        ring_suspect(fd);
        return;
    }

    place(ring, address, offset);
    start_if_whole(ring);
    ring_release(ring);
}

struct ring *ring_before_enter(int fd, unsigned count, unsigned flags)
{
    struct ring *ring = flags & RING_ENTER_REGISTERED_RING ? NULL : ring_take_by_fd(fd);

    /* A registered ring that liburing made is followed there, and any other is named as it ends. */
    if (!ring) {
        if (count && !(flags & RING_ENTER_REGISTERED_RING) && runtime_start())
            ring_name_stranger();
        return NULL;
    }

    ring_read_results(ring, false);
    if (!ring->is_ready && count) {
        ring_name_as_blind(ring);
    } else if (ring->is_ready && !(ring->parameters.flags & RING_SETUP_SQPOLL)) {
        uint32_t head = ring_word(ring->memory.sq_head);
        uint32_t waiting = ring_word(ring->memory.sq_tail) - head;

        ring_read_requests(ring, head, head + MIN(waiting, count));
    }
    ring_release(ring);
    return ring;
}

/* Results that have come are of the files that the slots have held so far. */
struct ring *ring_before_register(int fd, unsigned operation)
{
    enum { RESIZE_RINGS = 33 };
    struct ring *ring = operation <= UINT8_MAX ? ring_take_by_fd(fd) : NULL;

    if (ring && operation == RESIZE_RINGS) {
        ring_end(ring);
        return NULL;
    }
    if (ring) {
        ring_read_results(ring, false);
        ring_release(ring);
    }
    return ring;
}

/* The argument is looked at only after the kernel has accepted it. */
void ring_after_register(struct ring *ring, unsigned operation, const void *argument,
                         unsigned count, long result)
{
    if (result < 0 || !ring_take(ring))
        return;

    const struct ring_files *files = subject_bytes(argument, sizeof *files);

    if (operation == RING_UNREGISTER_FILES)
        fixed_files_free(&ring->files);
    if (operation == RING_REGISTER_FILES && argument)
        fixed_files_set(&ring->files, 0, argument, count);
    if (operation == RING_REGISTER_FILES2 && files->words[1])
        fixed_files_set(&ring->files, 0, (const int *)files->words[1], files->count_or_first);
    if (operation == RING_REGISTER_FILES_UPDATE || operation == RING_REGISTER_FILES_UPDATE2)
        fixed_files_set(&ring->files, files->count_or_first, (const int *)files->words[0],
                        (uint32_t)result);
    ring_release(ring);
}
