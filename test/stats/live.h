/* A live tree to count into, and its snapshots. One test program includes it once. */
#ifndef IOTREE_TEST_STATS_LIVE_H
#define IOTREE_TEST_STATS_LIVE_H

#include "base/pages.h"
#include "stats/missing.h"
#include "stats/shard.h"
#include "stats/view.h"
#include "test/child.h"
#include "test/stats/sample.h"

#include <pthread.h>

/* clang-format off */
#define PARTED_COUNTERS(X) \
    X(OPENS,        MAIN,  COUNT,    SUM, NONE, "in the main part") \
    X(SMALL_READS,  READ,  COUNT,    SUM, NONE, "in a second part") \
    X(LARGE_READS,  READ,  COUNT,    SUM, NONE, "the line after it") \
    X(WRITES,       WRITE, COUNT,    SUM, NONE, "in a third") \
    X(FAILURES,     RARE,  COUNT,    SUM, NONE, "in a fourth") \
    X(BUSY,         MAIN,  DURATION, SUM, NONE, "time in which some call ran")
/* clang-format on */

STATS_DECLARE(parted_class, PARTED_COUNTERS);
STATS_DEFINE(parted_class, PARTED_COUNTERS, "parted", STATS_NAMED_BY_TEXT, "every part");

enum { SMALLEST_SPOOL = 64 << 10, ROOMY_SPOOL = 64 << 20, MOST_THREADS = 8 };

__attribute__((unused)) static struct stats_kind sample_kind = {.cls = &sample_class};
__attribute__((unused)) static struct stats_kind parted_kind = {.cls = &parted_class};

/* The latest snapshot. */
static struct stats_tree seen;

/* In a file, or in anonymous memory if `path` is NULL. Gives 0 or an error number. */
static inline int open_tree(const char *path, size_t limit)
{
    EXPECT(spool_prepare());
    spool_lock();

    int error = path ? spool_open_file(path, limit, 0) : spool_open_anonymous(limit, 0);

    if (!error) {
        EXPECT(stats_plant_root("host:1"));
        spool_publish();
    }
    spool_unlock();
    return error;
}

/* Leaves the process as a fork would: without a spool. */
static inline void drop_tree(void)
{
    if (spool_generation())
        pages_unmap(spool.base, spool.capacity);
    spool_forked(false);
}

static inline void fresh_tree(size_t limit)
{
    drop_tree();
    EXPECT(open_tree(NULL, limit) == 0);
}

HOT_INLINE struct stats_lane *enter(void)
{
    struct stats_lane *lane = stats_lane_try();

    return lane ? lane : stats_lane_claim(stats_stack_mark());
}

static inline struct stats_node *add_node(struct stats_kind *kind, const char *name)
{
    struct stats_node *node = stats_node_add(NULL, kind, stats_root(), name, strlen(name), NULL);

    EXPECT(node);
    return node;
}

/* Takes a lane, for as long as the caller's frame stands or until end_update. */
HOT_INLINE struct stats_update begin_update(struct stats_node *node)
{
    struct stats_lane *lane = enter();
    struct stats_update update = {0};

    EXPECT(lane && stats_update_begin(&update, lane, node));
    return update;
}

static inline void end_update(const struct stats_update *update)
{
    stats_lane_leave(update->lane);
}

/* One whole call, as a probe would count it. False if it was missed. */
static inline bool count(struct stats_node *node, unsigned place, uint64_t amount)
{
    struct stats_lane *lane = enter();
    struct stats_update update = {0};

    if (!lane)
        return false;

    bool counted = stats_update_begin(&update, lane, node) && stats_update_reach(&update, place);

    if (counted)
        stats_add(&update, place, amount);
    stats_lane_leave(lane);
    return counted;
}

static inline ucs_status_t look_at(const struct spool_view *view)
{
    stats_tree_free(&seen);
    return stats_snapshot(view, &seen);
}

static inline void look(void)
{
    struct spool_view view = spool_view_of_self();

    EXPECT(look_at(&view) == UCS_OK);
}

/* The row of the root's child of this name in the latest snapshot. */
static inline const uint64_t *seen_row(const char *name)
{
    STATS_EACH_CHILD (child, seen.root)
        if (strcmp(child->name, name) == 0)
            return child->values;

    fprintf(stderr, "the snapshot has no node %s\n", name);
    abort();
}

static inline uint64_t seen_missed_calls(void)
{
    return stats_entry_value(stats_entry_child(seen.root, &stats_missing_class),
                             &stats_missing_class, MISSING_CALLS);
}

static inline unsigned shard_count(const struct stats_node *node)
{
    unsigned shards = 0;

    for (spool_ref ref = node->shards; ref; ref = ((struct stats_shard *)spool_at(ref))->next)
        shards++;
    return shards;
}

struct worker {
    pthread_t thread;
    pthread_barrier_t *together;
    void (*body)(unsigned number);
    unsigned number;
};

static inline void *run_worker(void *argument)
{
    const struct worker *worker = argument;

    pthread_barrier_wait(worker->together);
    worker->body(worker->number);
    pthread_barrier_wait(worker->together);
    return NULL;
}

/* No thread ends before all have finished, so each has a lane of its own. */
static inline void run_threads(unsigned threads, void (*body)(unsigned number))
{
    struct worker workers[MOST_THREADS];
    pthread_barrier_t together;

    pthread_barrier_init(&together, NULL, threads);
    for (unsigned i = 0; i < threads; i++) {
        workers[i] = (struct worker){.together = &together, .body = body, .number = i};
        EXPECT(pthread_create(&workers[i].thread, NULL, run_worker, &workers[i]) == 0);
    }

    for (unsigned i = 0; i < threads; i++)
        pthread_join(workers[i].thread, NULL);
    pthread_barrier_destroy(&together);
}

#endif
