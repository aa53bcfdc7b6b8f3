/* Adds up one module's records by the rules of Darshan's tools, which differ from stats_merge in
 * what they do with -1, ties and top-4 tables. An accumulator has one user at a time. */
#ifndef IOTREE_JOBLOG_DARSHAN_ACCUMULATOR_H
#define IOTREE_JOBLOG_DARSHAN_ACCUMULATOR_H

#include "joblog/darshan/record.h"

enum file_category {
    FILES_ALL,
    FILES_READ_ONLY,
    FILES_WRITE_ONLY,
    FILES_READ_WRITE,
    FILES_UNIQUE,        /* with one record, of one rank */
    FILES_SHARED,        /* by every rank */
    FILES_PARTLY_SHARED, /* with several records */
    FILE_CATEGORIES
};

/* Offsets are -1 in a module without them, and `ranks` is -1 for all of the job's. */
struct category_totals {
    int64_t files;
    int64_t bytes_read;
    int64_t bytes_written;
    int64_t most_read;
    int64_t most_written;
    int64_t offset_sum;
    int64_t highest_offset;
    int64_t ranks;
};

/* Times are seconds. The slowest rank has the most time in records of its own. */
struct derived_metrics {
    int64_t bytes;
    int64_t slowest_rank;
    double slowest_io_time;
    double slowest_rw_time;
    double slowest_meta_time;
    double shared_time; /* the sum over shared records of each one's slowest rank */
    double time;        /* the slowest rank's and the shared */
    double mib_per_second;
    struct category_totals categories[FILE_CATEGORIES];
};

/* Damaged logs hold any numbers, so sums wrap. */
static inline int64_t wrapping_sum(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

struct accumulator;

/* POSIX, MPI-IO, STDIO, DFS and DAOS. */
bool accumulator_supports(unsigned module_id);

/* The categories cost memory for each file, and stay zero without `wants_files`. NULL when memory
 * runs out. */
struct accumulator *accumulator_create(const struct module *module, int64_t ranks,
                                       bool wants_files);
void accumulator_destroy(struct accumulator *accumulator);

/* False when memory runs out. */
bool accumulator_inject(struct accumulator *accumulator, const struct record *record);

/* The totals so far. The summary has no tail. */
void accumulator_emit(const struct accumulator *accumulator, struct derived_metrics *metrics,
                      struct record *summary);

#endif
