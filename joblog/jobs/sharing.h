/* Makes one record of what ranks have of one file, when all of them are in this process. */
#ifndef IOTREE_JOBLOG_JOBS_SHARING_H
#define IOTREE_JOBLOG_JOBS_SHARING_H

#include "stats/tree.h"

/* A process as stats/schema/process.h shows it. Under RANK_SHARED it holds rows that are shared
 * already, by the ranks of its team. */
struct sharer {
    struct stats_entry *process;
    int64_t rank;
    uint32_t team;
};

/* Changes rows in place: of those that merge, one takes the sum and the others become zeros. A
 * rank's rows of one file merge, and join its team's shared row if there is one. A file that
 * `ranks` ranks used becomes shared, unless that is below 2. Sharers come in the order of their
 * ranks. False without memory. */
bool sharing_reduce(const struct sharer *sharers, size_t count, int64_t ranks);

#endif
