#include "test/stats/sample.h"

#define ROW(...) ((uint64_t[SAMPLE_COUNTERS_COUNT]){__VA_ARGS__})

static void check_row(const uint64_t *got, const uint64_t *want)
{
    for (uint32_t i = 0; i < sample_class.count; i++)
        unit_check_number((int64_t)got[i], (int64_t)want[i], sample_class.counters[i].name,
                          __FILE__, __LINE__);
}

/* In both directions. */
static void check_merge(const uint64_t *a, const uint64_t *b, const uint64_t *want)
{
    uint64_t row[SAMPLE_COUNTERS_COUNT];

    stats_merge(&sample_class, memcpy(row, a, sizeof row), b);
    check_row(row, want);
    stats_merge(&sample_class, memcpy(row, b, sizeof row), a);
    check_row(row, want);
}

TEST(plain_counters_follow_their_rules)
{
    check_merge(ROW([TOTAL] = 1, [HIGHEST] = 7, [EARLIEST] = 30),
                ROW([TOTAL] = 2, [HIGHEST] = 5, [EARLIEST] = 20),
                ROW([TOTAL] = 3, [HIGHEST] = 7, [EARLIEST] = 20));
}

TEST(winner_brings_its_companions)
{
    check_merge(ROW([SLOWEST] = 9, 1, 100, [FASTEST_RANK] = 1, 9),
                ROW([SLOWEST] = 4, 2, 200, [FASTEST_RANK] = 2, 4),
                ROW([SLOWEST] = 9, 1, 100, [FASTEST_RANK] = 2, 4));
}

TEST(tie_goes_to_the_smaller_companions)
{
    check_merge(ROW([SLOWEST] = 9, 1, 200), ROW([SLOWEST] = 9, 2, 100), ROW([SLOWEST] = 9, 1, 200));
}

TEST(top4_adds_equal_values_and_orders_by_count_then_value)
{
    check_merge(ROW([SIZE1] = 10, 20, [COUNT1] = 5, 2), ROW([SIZE1] = 20, 30, [COUNT1] = 3, 1),
                ROW([SIZE1] = 20, 10, 30, [COUNT1] = 5, 5, 1));
}

TEST(top4_says_when_it_dropped_a_value)
{
    check_merge(ROW([SIZE1] = 1, 2, 3, 4, [COUNT1] = 8, 6, 4, 2), ROW([SIZE1] = 5, [COUNT1] = 7),
                ROW([SIZE1] = 1, 5, 2, 3, [COUNT1] = 8, 7, 6, 4, [APPROXIMATE] = 1));
}

TEST(full_frequency_list_still_counts_known_values)
{
    struct stats_frequency list[1];
    size_t length = 0;

    CU_ASSERT_TRUE(stats_frequency_add(list, &length, 1, (struct stats_frequency){10, 1}));
    CU_ASSERT_FALSE(stats_frequency_add(list, &length, 1, (struct stats_frequency){20, 1}));
    CU_ASSERT_TRUE(stats_frequency_add(list, &length, 1, (struct stats_frequency){10, 2}));
    CU_ASSERT(length == 1 && list[0].value == 10 && list[0].count == 3);
}

TEST(row_of_zeros_changes_nothing)
{
    for (int round = 0; round < 1000; round++) {
        uint64_t row[SAMPLE_COUNTERS_COUNT];

        random_row(row);
        check_merge(row, ROW(0), row);
    }
}

TEST(order_and_grouping_do_not_matter)
{
    for (int round = 0; round < 2000; round++) {
        uint64_t rows[8][SAMPLE_COUNTERS_COUNT] = {0};
        uint64_t in_order[SAMPLE_COUNTERS_COUNT] = {0};
        size_t count = 2 + random_below(7);

        for (size_t i = 0; i < count; i++) {
            random_row(rows[i]);
            stats_merge(&sample_class, in_order, rows[i]);
        }

        for (; count > 1; count--) {
            size_t from = random_below(count);
            size_t into = (from + 1 + random_below(count - 1)) % count;

            stats_merge(&sample_class, rows[into], rows[from]);
            memmove(rows[from], rows[count - 1], sizeof rows[0]);
        }
        check_row(rows[0], in_order);
    }
}
