#include "test/api/counting.h"

#include <pthread.h>

enum { THREADS = 6, ROUNDS = 20000 };

/* The counters of a phase, in the order of docs/counters.md. */
enum { NUMBER, COUNT, TIME, OPEN, OPEN_SINCE };

static void *come_round(void *number)
{
    char name[] = {(char)('a' + (intptr_t)number), '\0'};

    for (int i = 0; i < ROUNDS; i++) {
        EXPECT(iotree_phase_begin("common") == IOTREE_OK && iotree_phase_begin(name) == IOTREE_OK);
        EXPECT(iotree_phase_end() == IOTREE_OK && iotree_phase_end() == IOTREE_OK);
    }
    EXPECT(iotree_phase_end() == IOTREE_ERR_INVALID);
    return NULL;
}

TEST(threads_in_one_phase_add_up_their_counts_and_share_its_time)
{
    pthread_t threads[THREADS];

    REQUIRE(iotree_enable() == IOTREE_OK && iotree_phase_begin("whole") == IOTREE_OK);
    for (intptr_t i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, come_round, (void *)i) == 0);
    for (int i = 0; i < 20; i++)
        CU_ASSERT(census_of("phase", "common").sums[OPEN] <= THREADS);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    REQUIRE(iotree_phase_end() == IOTREE_OK);

    struct census common = census_of("phase", "common");

    CHECK_NUMBER(common.nodes, 1);
    CHECK_NUMBER(common.sums[COUNT], THREADS * ROUNDS);
    CHECK_NUMBER(common.sums[OPEN] + common.sums[OPEN_SINCE], 0);
    CHECK_NUMBER(census_of("phase", "c").sums[COUNT], ROUNDS);
    CU_ASSERT(common.sums[TIME] > 0);
    CU_ASSERT(common.sums[TIME] < census_of("phase", "whole").sums[TIME]);
}

TEST(a_phase_inside_itself_has_one_node)
{
    REQUIRE(iotree_enable() == IOTREE_OK);
    for (int i = 0; i < 100; i++)
        REQUIRE(iotree_phase_begin(i % 2 ? "odd" : "even") == IOTREE_OK);
    CHECK_NUMBER(census_of("phase", "even").sums[OPEN], 1);
    for (int i = 0; i < 100; i++)
        REQUIRE(iotree_phase_end() == IOTREE_OK);

    struct census even = census_of("phase", "even");

    CHECK_NUMBER(even.nodes, 1);
    CHECK_NUMBER(even.sums[COUNT], 50);
    CHECK_NUMBER(even.sums[OPEN], 0);
    CHECK_NUMBER(iotree_phase_end(), IOTREE_ERR_INVALID);
}
