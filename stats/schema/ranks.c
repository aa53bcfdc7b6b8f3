#include "stats/schema/ranks.h"

#include "base/clock.h"

#include <string.h>

/* A row holds a variance as the bits of a double. */
union real {
    double value;
    uint64_t bits;
};

/* The sum and the variance of a shared row give its ranks' moments back. */
static struct moments moments_of(double sum, uint64_t variance, uint64_t ranks)
{
    return (struct moments){sum / (double)ranks,
                            (union real){.bits = variance}.value * (double)ranks};
}

void ranked_row_lift(const struct role_columns *columns, const uint64_t *row, int64_t rank,
                     struct ranked_row *lifted)
{
    uint64_t read =
        role_get(columns, row, ROLE_BYTES_READ) + role_get(columns, row, ROLE_PARTS_READ);
    uint64_t written =
        role_get(columns, row, ROLE_BYTES_WRITTEN) + role_get(columns, row, ROLE_PARTS_WRITTEN);
    uint64_t ns = role_get(columns, row, ROLE_READ_TIME) + role_get(columns, row, ROLE_WRITE_TIME) +
                  role_get(columns, row, ROLE_META_TIME);
    uint64_t ranks = role_get(columns, row, ROLE_SHARED_RANKS);
    uint64_t *values = memcpy(lifted->values, row, columns->cls->count * sizeof *row);

    lifted->ranks = rank == RANK_SHARED && ranks ? ranks : 1;
    lifted->seconds = moments_of((double)ns / NS_PER_SECOND,
                                 role_get(columns, row, ROLE_TIME_VARIANCE), lifted->ranks);
    lifted->bytes = moments_of((double)(read + written),
                               role_get(columns, row, ROLE_BYTES_VARIANCE), lifted->ranks);
    if (rank == RANK_SHARED)
        return;

    /* The one rank is the fastest and the slowest. A time of 0 would mean that none was seen. */
    for (int slowest = 0; slowest <= 1; slowest++) {
        role_set(columns, values, ROLE_FASTEST_RANK + slowest, (uint64_t)rank);
        role_set(columns, values, ROLE_FASTEST_BYTES + slowest, read + written);
        role_set(columns, values, ROLE_FASTEST_TIME + slowest, ns ? ns : 1);
    }
    role_set(columns, values, ROLE_SHARED_RANKS, 1);
    role_set(columns, values, ROLE_READING_RANKS, read != 0);
    role_set(columns, values, ROLE_WRITING_RANKS, written != 0);
}

/* The pairwise update of Chan, Golub and LeVeque. */
static void merge_moments(struct moments *into, double ours, struct moments from, double theirs)
{
    double gap = from.mean - into->mean;

    into->squares += from.squares + gap * gap * ours * theirs / (ours + theirs);
    into->mean += gap * theirs / (ours + theirs);
}

void ranked_row_merge(const struct stats_class *cls, struct ranked_row *into,
                      const struct ranked_row *from)
{
    if (from->ranks == 0)
        return;

    merge_moments(&into->seconds, (double)into->ranks, from->seconds, (double)from->ranks);
    merge_moments(&into->bytes, (double)into->ranks, from->bytes, (double)from->ranks);
    into->ranks += from->ranks;
    stats_merge(cls, into->values, from->values);
}

void ranked_row_lower(const struct role_columns *columns, const struct ranked_row *merged,
                      uint64_t *row)
{
    const union real of_time = {merged->seconds.squares / (double)merged->ranks};
    const union real of_bytes = {merged->bytes.squares / (double)merged->ranks};

    memcpy(row, merged->values, columns->cls->count * sizeof *row);
    role_set(columns, row, ROLE_TIME_VARIANCE, of_time.bits);
    role_set(columns, row, ROLE_BYTES_VARIANCE, of_bytes.bits);
}

void ranks_add_counts(const struct role_columns *columns, uint64_t *into, uint64_t *from)
{
    /* Variances can't be added up, so keep the first that isn't zero. */
    for (enum role role = ROLE_TIME_VARIANCE; role <= ROLE_BYTES_VARIANCE; role++)
        if (!role_get(columns, into, role))
            role_set(columns, into, role, role_get(columns, from, role));

    /* Both rows count the same ranks, so the larger number stays. */
    for (enum role role = ROLE_SHARED_RANKS; role <= ROLE_WRITING_RANKS; role++) {
        uint64_t ours = role_get(columns, into, role);
        uint64_t theirs = role_get(columns, from, role);

        role_set(columns, from, role, theirs > ours ? theirs - ours : 0);
    }
    stats_merge(columns->cls, into, from);
}
