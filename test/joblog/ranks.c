#include "stats/schema/ranks.h"
#include "base/clock.h"
#include "stats/schema/layers.h"
#include "stats/schema/posix.h"
#include "test/unit.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_RANKS = 40 };

static const struct stats_class *const cls = &posix_class;

struct work {
    uint64_t ns;
    uint64_t read;
    uint64_t written;
};

static struct ranked_row *lift(struct work work, int64_t rank)
{
    const struct role_columns columns = role_columns_of(cls);
    struct ranked_row *lifted = malloc(ranked_row_size(cls));
    const uint64_t row[LAYER_MOST_COUNTERS] = {
        [POSIX_BYTES_READ] = work.read,
        [POSIX_BYTES_WRITTEN] = work.written,
        [POSIX_F_READ_TIME] = work.ns / 3,
        [POSIX_F_WRITE_TIME] = work.ns / 2,
        [POSIX_F_META_TIME] = work.ns - work.ns / 3 - work.ns / 2,
    };

    REQUIRE(lifted);
    ranked_row_lift(&columns, row, rank, lifted);
    return lifted;
}

/* In a random order and grouping. */
static void reduce(const struct work *work, size_t ranks, uint64_t *row)
{
    const struct role_columns columns = role_columns_of(cls);
    struct ranked_row *rows[MOST_RANKS] = {lift(work[0], 0)};

    for (size_t rank = 1; rank < ranks; rank++)
        rows[rank] = lift(work[rank], (int64_t)rank);

    for (size_t left = ranks; left > 1; left--) {
        size_t taken = random_below(left);
        struct ranked_row *from = rows[taken];

        rows[taken] = rows[left - 1];
        ranked_row_merge(cls, rows[random_below(left - 1)], from);
        free(from);
    }
    ranked_row_lower(&columns, rows[0], row);
    free(rows[0]);
}

static double variance_of(const double *values, size_t count)
{
    long double mean = 0;
    long double squares = 0;

    for (size_t i = 0; i < count; i++)
        mean += values[i] / (long double)count;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return (double)(squares / count);
}

static void check_real(const uint64_t *bits, double want)
{
    double got;

    memcpy(&got, bits, sizeof got);
    CU_ASSERT_DOUBLE_EQUAL(got, want, 1e-6 * want + 1e-12);
}

static void check_against_plain_loops(const struct work *work, size_t ranks)
{
    uint64_t row[LAYER_MOST_COUNTERS];
    double seconds[MOST_RANKS];
    double bytes[MOST_RANKS] = {0};
    size_t fastest = 0;
    size_t slowest = 0;
    size_t readers = 0;
    uint64_t written = 0;

    for (size_t rank = 0; rank < ranks; rank++) {
        seconds[rank] = (double)work[rank].ns / NS_PER_SECOND;
        bytes[rank] = (double)(work[rank].read + work[rank].written);
        fastest = work[rank].ns < work[fastest].ns ? rank : fastest;
        slowest = work[rank].ns > work[slowest].ns ? rank : slowest;
        readers += work[rank].read > 0;
        written += work[rank].written;
    }
    reduce(work, ranks, row);

    CHECK_NUMBER(row[POSIX_FASTEST_RANK], fastest);
    CHECK_NUMBER(row[POSIX_SLOWEST_RANK], slowest);
    CHECK_NUMBER(row[POSIX_FASTEST_RANK_BYTES], bytes[fastest]);
    CHECK_NUMBER(row[POSIX_SLOWEST_RANK_BYTES], bytes[slowest]);
    CHECK_NUMBER(row[POSIX_F_SLOWEST_RANK_TIME], work[slowest].ns);
    CHECK_NUMBER(row[POSIX_BYTES_WRITTEN], written);
    CHECK_NUMBER(row[POSIX_SHARED_RANKS], ranks);
    CHECK_NUMBER(row[POSIX_READING_RANKS], readers);
    check_real(&row[POSIX_F_VARIANCE_RANK_TIME], variance_of(seconds, ranks));
    check_real(&row[POSIX_F_VARIANCE_RANK_BYTES], variance_of(bytes, ranks));
}

/* Times are few, so that ties are common: those go to the lowest rank. */
TEST(any_order_of_merging_gives_the_same_record)
{
    for (int round = 0; round < 300; round++) {
        struct work work[MOST_RANKS] = {0};
        size_t ranks = 1 + random_below(MOST_RANKS);

        for (size_t rank = 0; rank < ranks; rank++)
            work[rank] = (struct work){(1 + random_below(20)) * 123456789, random_below(3) << 20,
                                       random_below(1 << 30)};
        check_against_plain_loops(work, ranks);
    }
}

TEST(a_small_variance_survives_large_totals)
{
    const uint64_t tib = UINT64_C(1) << 40;

    check_against_plain_loops((const struct work[]){{5, 0, tib}, {6, 0, tib + 2}}, 2);
}

TEST(a_rank_that_took_no_time_is_the_fastest)
{
    check_against_plain_loops((const struct work[]){{70, 1, 0}, {0, 0, 0}, {9, 0, 5}}, 3);
}
