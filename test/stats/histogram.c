#include "stats/histogram.h"
#include "test/unit.h"

static uint64_t sum_of(const uint64_t *bins)
{
    uint64_t sum = 0;

    for (unsigned bin = 0; bin < HISTOGRAM_BINS; bin++)
        sum += bins[bin];
    return sum;
}

TEST(each_bin_starts_where_the_one_before_ends)
{
    CHECK_NUMBER(histogram_bin(0), 0);
    CHECK_NUMBER(histogram_bin(UINT64_MAX), HISTOGRAM_BINS - 1);
    CHECK_NUMBER(histogram_floor(1), 64);
    CHECK_NUMBER(histogram_floor(HISTOGRAM_BINS - 1), 137438953472);
    for (unsigned bin = 1; bin < HISTOGRAM_BINS; bin++) {
        CHECK_NUMBER(histogram_bin(histogram_floor(bin)), bin);
        CHECK_NUMBER(histogram_bin(histogram_floor(bin) - 1), bin - 1);
    }
}

TEST(scaling_by_any_factor_keeps_the_sum)
{
    static const double factors[] = {0, 1e-12, 0.27, 0.5, 1, 1.01, 41.7, 1e30};

    for (size_t i = 0; i < 100 * COUNT_OF(factors); i++) {
        uint64_t bins[HISTOGRAM_BINS];

        for (unsigned bin = 0; bin < HISTOGRAM_BINS; bin++)
            bins[bin] = random_next() >> (8 + random_below(56));

        uint64_t sum = sum_of(bins);

        histogram_scale(bins, factors[i % COUNT_OF(factors)]);
        CHECK_NUMBER(sum_of(bins), sum);
    }
}

TEST(doubling_moves_counts_up_two_bins)
{
    uint64_t bins[HISTOGRAM_BINS] = {[10] = 7, [21] = 1};

    histogram_scale(bins, 2);
    CHECK_NUMBER(bins[12], 7);
    CHECK_NUMBER(bins[23], 1);
}

TEST(quantiles_of_scaled_durations_are_near_the_true_ones)
{
    uint64_t bins[HISTOGRAM_BINS] = {0};

    CHECK_NUMBER(histogram_quantile(bins, 0.5), 0);
    for (uint64_t ticks = 1; ticks <= 100000; ticks++)
        bins[histogram_bin(ticks)]++;
    histogram_scale(bins, 0.4);

    CU_ASSERT_DOUBLE_EQUAL(histogram_quantile(bins, 0.5), 20000, 400);
    CHECK_NUMBER(histogram_bin(histogram_quantile(bins, 0.99)), histogram_bin(39600));
}

TEST(a_bound_inside_a_bin_takes_its_share_of_it)
{
    uint64_t bins[HISTOGRAM_BINS] = {0};

    bins[histogram_bin(100)] = 7;
    bins[histogram_bin(1024)] = 100;

    CHECK_NUMBER(histogram_count_under(bins, 0), 0);
    CHECK_NUMBER(histogram_count_under(bins, 1024), 7);
    CHECK_NUMBER(histogram_count_under(bins, 1024 + 128), 32);
    CHECK_NUMBER(histogram_count_under(bins, 0x1p63), 107);
    CHECK_NUMBER((uint64_t)histogram_sum(bins), 7 * 112 + 100 * 1280);
}
