#include "stats/schema/time_bins.h"
#include "base/clock.h"
#include "test/unit.h"

static const uint64_t start = 1700000000 * NS_PER_SECOND;

static uint64_t sum_of(const uint64_t *row)
{
    uint64_t sum = 0;

    for (unsigned bin = 0; bin < TIME_BINS; bin++)
        sum += row[BINS_00 + bin];
    return sum;
}

TEST(a_stretch_is_cut_at_the_edges_of_bins)
{
    uint64_t row[TIME_BINS_COUNTERS_COUNT] = {[BINS_START] = start};

    time_bins_add(row, start + 32 * NS_PER_MS, 15 * NS_PER_MS);
    CHECK_NUMBER(row[BINS_00], 0);
    CHECK_NUMBER(row[BINS_01], 3 * NS_PER_MS);
    CHECK_NUMBER(row[BINS_02], 10 * NS_PER_MS);
    CHECK_NUMBER(row[BINS_03], 2 * NS_PER_MS);
    CHECK_NUMBER(row[BINS_END], start + 32 * NS_PER_MS);
}

TEST(bins_widen_only_when_time_outruns_them)
{
    uint64_t row[TIME_BINS_COUNTERS_COUNT] = {0};

    time_bins_add(row, start + 640 * NS_PER_MS, 640 * NS_PER_MS);
    CHECK_NUMBER(row[BINS_WIDTH], 10 * NS_PER_MS);

    time_bins_add(row, start + 641 * NS_PER_MS, NS_PER_MS);
    CHECK_NUMBER(row[BINS_WIDTH], 20 * NS_PER_MS);
    CHECK_NUMBER(row[BINS_37], 20 * NS_PER_MS);
    CHECK_NUMBER(row[BINS_40], NS_PER_MS);
}

TEST(no_time_is_lost_however_the_clock_jumps_and_the_later_state_wins_a_merge)
{
    for (unsigned round = 0; round < 100; round++) {
        uint64_t row[TIME_BINS_COUNTERS_COUNT] = {0};
        uint64_t earlier[TIME_BINS_COUNTERS_COUNT];
        uint64_t total = 0;

        for (unsigned i = 0; i < 50; i++) {
            uint64_t ns = 1 + (random_next() >> (24 + random_below(40)));

            memcpy(earlier, row, sizeof row);
            time_bins_add(row, start + (random_next() >> (4 + random_below(60))), ns);
            total += ns;
        }
        CHECK_NUMBER(sum_of(row), total);
        CHECK_NUMBER(row[BINS_TOTAL], total);

        stats_merge(&time_bins_class, earlier, row);
        CHECK_NUMBER(memcmp(earlier, row, sizeof row), 0);
    }
}
