#include "stats/lane.h"

#include "base/pages.h"
#include "base/syscall.h"
#include "stats/period.h"

#include <errno.h>
#include <signal.h>

enum {
    DEEPEST = 16,
    THREADS_CHECKED = 8, /* for having ended, each time a new thread needs a lane */
    SMALLEST_CHUNK = 2 << 10,
    LARGEST_CHUNK = 16 << 10,
};

static struct stats_lane no_lane = {.key = UINTPTR_MAX};

THREAD_LOCAL struct stats_lane *stats_thread_lane = &no_lane;

/* Guarded by the spool's lock. A child leaves its parent's lanes mapped and starts a new ring. */
static PER_PROCESS struct stats_lane *ring;
static PER_PROCESS uint32_t last_id;
static uint32_t current_epoch;
static PER_PROCESS bool are_many;

static uint64_t leading_phase;

static uint64_t writer_in_epoch(const struct stats_lane *lane)
{
    return stats_writer(lane->id, current_epoch << PHASE_BITS);
}

static struct stats_lane *make_lane(void)
{
    struct stats_lane *lane = pages_keep(sizeof *lane + LANE_SCRATCH_SIZE);

    if (lane) {
        lane->generation = spool_generation();
        lane->key = lane->generation;
        lane->id = ++last_id;
        lane->writer = writer_in_epoch(lane);
        lane->phase = &leading_phase;
    }
    return lane;
}

/* Asking the kernel needs no thread-specific key, whose destructor would run too early for the
 * I/O of other destructors. */
static struct stats_lane *lane_of_ended_thread(long thread_id)
{
    long process_id = SYSCALL(getpid);

    for (int i = 0; ring && i < THREADS_CHECKED; i++) {
        ring = ring->next;
        if (ring->thread_id != thread_id &&
            SYSCALL(tgkill, process_id, ring->thread_id, 0) != -ESRCH)
            continue;

        for (struct stats_lane *lane = ring; lane; lane = lane->deeper)
            (void)__atomic_exchange_n(&lane->key, lane->generation, __ATOMIC_ACQ_REL);
        return ring;
    }
    return NULL;
}

static struct stats_lane *add_to_ring(struct stats_lane *lane)
{
    if (lane) {
        STORE(are_many, ring && ring->next != ring);
        lane->next = ring ? ring->next : lane;
        if (ring)
            ring->next = lane;
        ring = lane;
    }
    return lane;
}

static void give_thread_a_lane(void)
{
    long thread_id = SYSCALL(gettid);

    spool_lock();
    if (ring && ring->generation != spool_generation())
        ring = NULL;

    /* A signal handler may have been here first. */
    if (stats_thread_lane->generation != spool_generation()) {
        struct stats_lane *lane = lane_of_ended_thread(thread_id);

        if (!lane)
            lane = add_to_ring(make_lane());
        if (lane) {
            lane->thread_id = (int32_t)thread_id;
            stats_thread_lane = lane;
            stats_phase_own(0);
        }
    }
    spool_unlock();
}

static bool is_on(const stack_t *stack, uintptr_t address)
{
    return address - (uintptr_t)stack->ss_sp < stack->ss_size;
}

/* A handler runs below what it interrupts on the same stack, or on the alternate stack. */
bool stats_mark_is_abandoned(uintptr_t holder, uintptr_t mark)
{
    stack_t alternate = {0};

    SYSCALL(sigaltstack, NULL, &alternate);
    if (is_on(&alternate, holder) != is_on(&alternate, mark))
        return is_on(&alternate, holder);
    return mark >= holder;
}

static struct stats_lane *deeper_than(struct stats_lane *lane)
{
    if (!lane->deeper) {
        spool_lock();
        if (!lane->deeper && (lane->deeper = make_lane()))
            lane->deeper->phase = lane->phase;
        spool_unlock();
    }
    return lane->deeper;
}

struct stats_lane *stats_lane_claim(uintptr_t mark)
{
    if (stats_thread_lane->generation != spool_generation())
        give_thread_a_lane();

    struct stats_lane *lane =
        stats_thread_lane->generation == spool_generation() ? stats_thread_lane : NULL;

    for (int depth = 1; lane; depth++) {
        uintptr_t key = LOAD(lane->key);

        if (key == lane->generation || stats_mark_is_abandoned(key, mark)) {
            stats_lane_take(lane, mark);
            return lane;
        }
        lane = depth < DEEPEST ? deeper_than(lane) : NULL;
    }

    spool_count_missed();
    return NULL;
}

bool stats_lanes_are_many(void)
{
    return LOAD(are_many);
}

static bool take_chunk(struct stats_lane *lane)
{
    size_t size = lane->chunk_size ? 2 * lane->chunk_size : SMALLEST_CHUNK;

    if (size > LARGEST_CHUNK)
        size = LARGEST_CHUNK;
    if (LOAD(spool.crowded))
        size = SMALLEST_CHUNK;

    char *chunk = spool_allocate(size);
    if (!chunk)
        return false;

    lane->chunk_left = 0;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    lane->chunk = chunk;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    lane->chunk_left = lane->chunk_size = size;
    return true;
}

void *stats_lane_allocate(struct stats_lane *lane, size_t size)
{
    size = (size + SPOOL_WORD - 1) / SPOOL_WORD * SPOOL_WORD;
    if (size > lane->chunk_left && size > SMALLEST_CHUNK / 2)
        return spool_allocate(size);
    if (size > lane->chunk_left && !take_chunk(lane))
        return NULL;

    /* From the top down, with one store: siglongjmp may leave this function at any point. */
    lane->chunk_left -= size;
    return lane->chunk + lane->chunk_left;
}

uint32_t stats_epoch(void)
{
    return LOAD(current_epoch);
}

void stats_epoch_change(uint32_t epoch)
{
    spool_lock();
    STORE(current_epoch, epoch);

    struct stats_lane *first = ring && ring->generation == spool_generation() ? ring : NULL;

    for (struct stats_lane *thread = first; thread;
         thread = thread->next == first ? NULL : thread->next)
        for (struct stats_lane *lane = thread; lane; lane = lane->deeper)
            STORE(lane->writer, writer_in_epoch(lane));
    spool_unlock();
}

void stats_phase_lead(uint32_t phase)
{
    STORE(leading_phase, stats_writer(0, phase));
}

void stats_phase_own(uint32_t phase)
{
    struct stats_lane *first = stats_thread_lane;

    STORE(first->own_phase, stats_writer(0, phase));
    for (struct stats_lane *lane = first; lane; lane = lane->deeper)
        STORE(lane->phase, phase ? &first->own_phase : &leading_phase);
}

struct stats_lane *stats_lane_set_aside(void)
{
    struct stats_lane *lane = stats_thread_lane;

    stats_thread_lane = &no_lane;
    return lane;
}

static bool is_in_update(const struct stats_lane *lane)
{
    return lane->generation && lane->generation == spool_generation() &&
           lane->key != lane->generation;
}

void stats_lanes_forking(void)
{
    if (is_in_update(stats_thread_lane))
        spool_forking();
}

void stats_lanes_stayed(void)
{
    spool_stayed();
}

void stats_lanes_forked(void)
{
    struct stats_lane *lane = stats_lane_set_aside();
    bool interrupted = lane != &no_lane && lane->key != lane->generation;

    /* An update that was just about to take the lane finds it of no generation, and gives up. */
    if (lane != &no_lane && !interrupted)
        lane->generation = lane->key = UINT64_MAX - 1;
    spool_forked(interrupted);
}
