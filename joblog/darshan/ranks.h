/* Merging the rows that ranks have of one file into the row of a shared record. */
#ifndef IOTREE_JOBLOG_DARSHAN_RANKS_H
#define IOTREE_JOBLOG_DARSHAN_RANKS_H

#include "joblog/darshan/module.h"

/* Of some ranks: their mean, and the sum of the squares of their distances from it. */
struct moments {
    double mean;
    double squares;
};

/* It holds no pointer, so it can be sent. All zeros is no rank yet. */
struct ranked_row {
    uint64_t ranks;
    struct moments seconds;
    struct moments bytes;
    uint64_t values[]; /* a row of the module's class */
};

/* Where a module's row has what these need: an index, or -1. */
struct rank_columns {
    const struct module *module;
    int times[3];
    int bytes[2]; /* read, written */
    int fastest_rank;
    int fastest_time;
    int variance;
    int shared_ranks;
};

struct rank_columns rank_columns_of(const struct module *module);

static inline size_t ranked_row_size(const struct module *module)
{
    return sizeof(struct ranked_row) + module->cls->count * sizeof(uint64_t);
}

/* Makes one rank's whole row of a file ready to merge. */
void ranked_row_lift(const struct rank_columns *columns, const uint64_t *row, int64_t rank,
                     struct ranked_row *lifted);

/* In any order and grouping, up to rounding and to what the top-4 merge says it has cut. */
void ranked_row_merge(const struct module *module, struct ranked_row *into,
                      const struct ranked_row *from);

/* Gives the row of the shared record, which the job's writer knows by its _SHARED_RANKS. */
void ranked_row_lower(const struct rank_columns *columns, const struct ranked_row *merged,
                      uint64_t *row);

#endif
