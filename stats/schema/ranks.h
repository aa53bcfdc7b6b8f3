/* Merges the rows that ranks have of one file into the row of a shared record. Each function takes
 * the role columns of the rows' class. */
#ifndef IOTREE_STATS_SCHEMA_RANKS_H
#define IOTREE_STATS_SCHEMA_RANKS_H

#include "stats/schema/roles.h"

/* The rank of a row that was merged over all ranks, and of a process that has no rows. */
enum { RANK_SHARED = -1, RANK_NONE = -2 };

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
    uint64_t values[];
};

static inline size_t ranked_row_size(const struct stats_class *cls)
{
    return sizeof(struct ranked_row) + cls->count * sizeof(uint64_t);
}

/* Makes one rank's whole row of a file ready to merge; with RANK_SHARED, a shared row. */
void ranked_row_lift(const struct role_columns *columns, const uint64_t *row, int64_t rank,
                     struct ranked_row *lifted);

/* In any order and grouping, up to rounding and to what the top-4 merge says it has cut. */
void ranked_row_merge(const struct stats_class *cls, struct ranked_row *into,
                      const struct ranked_row *from);

/* Gives the row of the shared record, which the job's writer knows by its SHARED_RANKS. */
void ranked_row_lower(const struct role_columns *columns, const struct ranked_row *merged,
                      uint64_t *row);

/* Adds more counts of the same ranks to a row, and changes `from`. */
void ranks_add_counts(const struct role_columns *columns, uint64_t *into, uint64_t *from);

#endif
