/* Lanes: the right to write one set of shards, and the guard against re-entry.
 *
 * A thread counts through its own lane. A signal handler that cuts into an update finds that lane
 * taken and uses a deeper one, so every shard has one writer and needs no atomic instruction.
 * The lanes of threads that ended go to new threads.
 */
#ifndef IOTREE_STATS_LANE_H
#define IOTREE_STATS_LANE_H

#include "stats/spool.h"

enum { LANE_CACHE_SLOTS = 256, LANE_SCRATCH_SIZE = 16 << 10, SHELF_SLOTS = 16 };

/* An update may count into a second node while it still writes its first, so a lane keeps its loans
 * (stats/loan.h) for the two apart. */
enum stats_shelf { FIRST_SHELF, SECOND_SHELF, SHELVES };

struct stats_loans {
    uint64_t newcomers;          /* how far the hand has gone round the slots */
    uint32_t revisited;          /* a bit for each slot */
    uint64_t slots[SHELF_SLOTS]; /* a node's reference above its shard's */
    uint32_t marks[SHELF_SLOTS]; /* of the shard's state, when the hand last came by */
};

static inline bool stats_loans_are_brief(const struct stats_loans *loans)
{
    return loans->newcomers > SHELF_SLOTS;
}

/* The ticks that a lane's holders have spent in calls, for io_probes/stacks/sampler.h. */
struct call_time {
    int64_t left;     /* until the next stack is due */
    uint64_t granted; /* less `left`, it is all that was spent */
    uint64_t charged; /* to stacks so far */
    uint64_t at_library_call[2];
};

struct stats_lane {
    /* The spool's generation while the lane is free, and its holder's stack address while it is
     * taken: one comparison rules out re-entry, a fork, and a thread that has no lane yet. */
    uintptr_t key;
    uint64_t generation;
    uint64_t writer;       /* its id and the current epoch */
    const uint64_t *phase; /* the rest of that: `own_phase`, or the main thread's */
    struct call_time call_time;
    uint32_t id;

    int32_t thread_id;
    uint64_t own_phase;
    struct stats_lane *deeper;
    struct stats_lane *next; /* the ring of all threads' first lanes */

    uintptr_t *shard_table; /* of a thread's first lane: see <iotree/updates.h> */

    char *chunk; /* spool memory to hand out without the lock */
    size_t chunk_left;
    size_t chunk_size;

    struct stats_loans loans[SHELVES];
    struct stats_lane_slot {
        spool_ref key;
        spool_ref found;
    } cache[LANE_CACHE_SLOTS]; /* a node's shard, or a class's totals */

    char scratch[]; /* LANE_SCRATCH_SIZE bytes for the holder, whose stack may be tiny */
};

extern INTERNAL THREAD_LOCAL struct stats_lane *stats_thread_lane;

/* Its id and the period that it counts in now. */
HOT_INLINE uint64_t stats_lane_writer(const struct stats_lane *lane)
{
    return LOAD(lane->writer) | LOAD(*lane->phase);
}

/* A place in the caller's stack frame. */
HOT_INLINE uintptr_t stats_stack_mark(void)
{
    return (uintptr_t)__builtin_dwarf_cfa();
}

/* Whether the frame that took the mark `holder` was left by siglongjmp, as seen from `mark`. */
bool stats_mark_is_abandoned(uintptr_t holder, uintptr_t mark);

HOT_INLINE void stats_lane_take(struct stats_lane *lane, uintptr_t mark)
{
    STORE(lane->key, mark);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* This thread's first lane, if it is free and current; if not, call stats_lane_claim. */
HOT_INLINE struct stats_lane *stats_lane_try(void)
{
    struct stats_lane *lane = stats_thread_lane;

    if (UNLIKELY(LOAD(lane->key) != spool_generation()))
        return NULL;

    stats_lane_take(lane, stats_stack_mark());
    return lane;
}

/* Any lane of this thread, once the spool is ready. NULL, counted as missed, if there is none. */
struct stats_lane *stats_lane_claim(uintptr_t mark);

HOT_INLINE void stats_lane_leave(struct stats_lane *lane)
{
    PUBLISH(lane->key, lane->generation);
}

/* Whether more than two threads of this process have counted. */
bool stats_lanes_are_many(void);

/* Zeroed spool memory, on cache lines that other lanes don't write; NULL when there is no room. */
void *stats_lane_allocate(struct stats_lane *lane, size_t size);

/* Makes stats_lane_try fail in this thread until the result is put back in stats_thread_lane. */
struct stats_lane *stats_lane_set_aside(void);

/* Around a fork that we see: before it, then in the parent or in the child. */
void stats_lanes_forking(void);
void stats_lanes_stayed(void);
void stats_lanes_forked(void);

#endif
