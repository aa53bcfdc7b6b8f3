#include "joblog/darshan/ranks.h"

#include "base/clock.h"
#include "base/compiler.h"

#include <string.h>

struct rank_columns rank_columns_of(const struct module *module)
{
    return (struct rank_columns){
        .module = module,
        .times = {module_find(module, "F_READ_TIME"), module_find(module, "F_WRITE_TIME"),
                  module_find(module, "F_META_TIME")},
        .bytes = {module_find(module, "BYTES_READ"), module_find(module, "BYTES_WRITTEN")},
        .fastest_rank = module_find(module, "FASTEST_RANK"),
        .fastest_time = module_find(module, "F_FASTEST_RANK_TIME"),
        .variance = module_find(module, "F_VARIANCE_RANK_TIME"),
        .shared_ranks = module_find(module, "SHARED_RANKS"),
    };
}

static uint64_t value_at(const uint64_t *row, int index)
{
    return index < 0 ? 0 : row[index];
}

/* The runs of counters that follow each index are those of stats/schema/families.h. */
void ranked_row_lift(const struct rank_columns *columns, const uint64_t *row, int64_t rank,
                     struct ranked_row *lifted)
{
    uint64_t read = value_at(row, columns->bytes[0]);
    uint64_t written = value_at(row, columns->bytes[1]);
    uint64_t *values = lifted->values;
    uint64_t ns = 0;

    for (size_t i = 0; i < COUNT_OF(columns->times); i++)
        ns += value_at(row, columns->times[i]);

    lifted->ranks = 1;
    lifted->seconds = (struct moments){.mean = (double)ns / NS_PER_SECOND};
    lifted->bytes = (struct moments){.mean = (double)(read + written)};
    memcpy(values, row, columns->module->cls->count * sizeof *row);

    if (columns->fastest_rank >= 0) {
        uint64_t *ranks = &values[columns->fastest_rank];

        ranks[0] = ranks[2] = (uint64_t)rank;
        ranks[1] = ranks[3] = read + written;

        /* A time of 0 would mean that no rank was seen. */
        values[columns->fastest_time] = values[columns->fastest_time + 1] = ns ? ns : 1;
    }
    if (columns->shared_ranks >= 0) {
        values[columns->shared_ranks] = 1;
        values[columns->shared_ranks + 1] = read != 0;
        values[columns->shared_ranks + 2] = written != 0;
    }
}

/* The pairwise update of Chan, Golub and LeVeque. */
static void merge_moments(struct moments *into, double ours, struct moments from, double theirs)
{
    double gap = from.mean - into->mean;

    into->squares += from.squares + gap * gap * ours * theirs / (ours + theirs);
    into->mean += gap * theirs / (ours + theirs);
}

void ranked_row_merge(const struct module *module, struct ranked_row *into,
                      const struct ranked_row *from)
{
    if (from->ranks == 0)
        return;

    merge_moments(&into->seconds, (double)into->ranks, from->seconds, (double)from->ranks);
    merge_moments(&into->bytes, (double)into->ranks, from->bytes, (double)from->ranks);
    into->ranks += from->ranks;
    stats_merge(module->cls, into->values, from->values);
}

void ranked_row_lower(const struct rank_columns *columns, const struct ranked_row *merged,
                      uint64_t *row)
{
    const double variances[] = {merged->seconds.squares / (double)merged->ranks,
                                merged->bytes.squares / (double)merged->ranks};

    memcpy(row, merged->values, columns->module->cls->count * sizeof *row);
    if (columns->variance >= 0)
        memcpy(&row[columns->variance], variances, sizeof variances);
}
