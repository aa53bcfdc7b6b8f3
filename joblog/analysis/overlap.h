/* Files that MPI-IO used. The POSIX calls beneath have records of the same name, so adding both
 * layers would count their bytes and time twice. MPI-IO's records must all come first. */
#ifndef IOTREE_JOBLOG_ANALYSIS_OVERLAP_H
#define IOTREE_JOBLOG_ANALYSIS_OVERLAP_H

#include "base/id_table.h"
#include "joblog/analysis/traffic.h"

/* It starts as zeros. */
struct overlap {
    struct id_table files;      /* by record id */
    struct id_table rank_times; /* nanoseconds in MPI-IO, by record id and rank */
    struct layered_file *first;
    struct arena memory;
};

/* Adds a record's traffic to its file's row, now or in overlap_finish, and leaves in `rank_ns` only
 * the time that no earlier record covers. False without memory. */
bool overlap_add(struct overlap *overlap, const struct record *record, const uint64_t *traffic,
                 uint64_t *file_row, uint64_t *rank_ns);

/* Gives each such file the calls and bytes of POSIX, or of MPI-IO if POSIX saw no bytes, and the
 * times of the layer that took longer. Frees the rest. */
void overlap_finish(struct overlap *overlap);

#endif
