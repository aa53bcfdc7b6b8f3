#include "test/api/counting.h"

#include <pthread.h>
#include <stdatomic.h>

RUN_WITH("IOTREE_CONFIG", TEST_FIXTURES "/api-threads.conf")

enum { THREADS = 8, ADDS = 200000, NODES = 2000, FORKS = 20 };

static iotree_class_t *cls;
static iotree_node_t *shared;
static atomic_int running;
static atomic_bool is_over;

static void start(pthread_t *threads, int count, void *(*body)(void *))
{
    running = count;
    for (intptr_t i = 0; i < count; i++)
        REQUIRE(pthread_create(&threads[i], NULL, body, (void *)i) == 0);
}

static void join(const pthread_t *threads, int count)
{
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void *add_to_shared(void *number)
{
    size_t offset = offset_of("contended", "hits");
    uint64_t before = iotree_aggregate_of_thread(offset);

    for (int i = 0; i < ADDS; i++)
        iotree_add(shared, HITS, 1);
    iotree_max(shared, LARGEST, (uintptr_t)number);
    iotree_min(shared, SMALLEST, 10 + (uintptr_t)number);
    iotree_set(shared, LEVEL, 5);

    EXPECT(iotree_aggregate_of_thread(offset) - before == ADDS);
    return NULL;
}

TEST(eight_threads_on_one_counter_lose_nothing)
{
    pthread_t threads[THREADS];

    shared = node_under(IOTREE_ROOT, class_named("contended"), "");
    start(threads, THREADS, add_to_shared);
    join(threads, THREADS);

    struct census found = census_of("contended", NULL);

    CHECK_NUMBER(found.sums[HITS], THREADS * ADDS);
    CHECK_NUMBER(found.sums[LARGEST], THREADS - 1);
    CHECK_NUMBER(found.sums[SMALLEST], 10);
    CHECK_NUMBER(total_of("contended", "hits"), THREADS * ADDS);
    CHECK_NUMBER(total_of("contended", "level"), 5);
}

static void come_and_go(void)
{
    iotree_node_t *parent = node_under(shared, cls, "-parent");
    iotree_node_t *child = node_under(parent, cls, "-child");

    EXPECT(iotree_set(parent, HITS, 1) == IOTREE_OK && iotree_node_free(parent) == IOTREE_OK);
    EXPECT(iotree_add(child, HITS, 1) == IOTREE_OK && iotree_node_free(child) == IOTREE_OK);
    EXPECT(iotree_add(shared, HITS, 1) == IOTREE_OK);
}

static void *churn(void *unused)
{
    for (int i = 0; i < NODES; i++)
        come_and_go();
    running--;
    return unused;
}

TEST(no_count_leaves_a_snapshot_while_nodes_come_and_go_and_dumps_run)
{
    pthread_t threads[THREADS];
    uint64_t seen = 0;

    cls = class_named("churn");
    shared = node_under(IOTREE_ROOT, cls, "-shared");
    start(threads, THREADS, churn);

    while (running) {
        uint64_t walked = census_of("churn", NULL).sums[HITS];

        CU_ASSERT(walked >= seen && total_of("churn", "hits") <= 3 * THREADS * NODES);
        CHECK_NUMBER(iotree_dump(), IOTREE_OK);
        seen = walked;
    }
    join(threads, THREADS);

    CHECK_NUMBER(census_of("churn", NULL).sums[HITS], 3 * THREADS * NODES);
    CHECK_NUMBER(total_of("churn", "hits"), 3 * THREADS * NODES);
}

static void *churn_until_over(void *unused)
{
    while (!is_over)
        come_and_go();
    return unused;
}

static void count_in_child(void)
{
    EXPECT(total_of("forked", "hits") == 0);
    for (int i = 0; i < 100; i++)
        come_and_go();

    EXPECT(census_of("forked", "-shared").sums[HITS] == 100);
    EXPECT(census_of("forked", "-child").nodes > 0);
    EXPECT(iotree_node_free(shared) == IOTREE_OK);
    EXPECT(census_of("forked", NULL).sums[HITS] == 300 && total_of("forked", "hits") == 300);
}

TEST(forked_child_starts_from_zero_with_its_parents_handles)
{
    pthread_t threads[2];

    cls = class_named("forked");
    shared = node_under(IOTREE_ROOT, cls, "-shared");
    iotree_add(shared, SPENT, 1);

    start(threads, 2, churn_until_over);
    for (int i = 0; i < FORKS; i++)
        CHECK_IN_CHILD(count_in_child);
    is_over = true;
    join(threads, 2);

    CHECK_NUMBER(iotree_add(shared, SPENT, 1), IOTREE_OK);
    CHECK_NUMBER(total_of("forked", "spent"), 2);
}
