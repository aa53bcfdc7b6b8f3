/* A job's metadata calls by directory and kind, its failures and its latencies
 * (stats/schema/calls.h), added up over its processes. Only a log with a trailer has any. */
#ifndef IOTREE_JOBLOG_ANALYSIS_CALLS_H
#define IOTREE_JOBLOG_ANALYSIS_CALLS_H

#include "stats/schema/calls.h"
#include "stats/tree.h"

/* Time is summed over threads and processes. */
struct call_cost {
    uint64_t calls;
    uint64_t ns;
};

/* Calls on a directory's own entries. A system prefix stands for all that is under it. */
struct directory_calls {
    const char *path;
    bool is_system;
    struct call_cost kinds[METADATA_KIND_COUNT]; /* by enum call_kind; failed calls too */
    struct call_cost total;
    struct call_cost missing; /* those of them that found no such name */
    struct call_cost missing_by_kind[METADATA_KIND_COUNT];
    uint64_t listed_entries;
    uint64_t unrecorded_ns; /* the part of the total that no file's record has */
};

struct failed_calls {
    const char *directory;
    bool is_system;
    const char *what; /* the kind and the error: "open ENOENT" */
    struct call_cost cost;
};

struct call_latency {
    const char *mount; /* "system" for the system prefixes */
    const char *kind;  /* one of call_kind_words; a listing is several calls */
    uint64_t calls;
    uint64_t median_ns;
    uint64_t p99_ns;
    uint64_t max_ns;
    const uint64_t *bins; /* stats/histogram.h */
};

/* All zeros is a job without calls. It owns all that it points to. */
struct call_profile {
    size_t directory_count;
    struct directory_calls *directories; /* most time first */
    size_t failure_count;
    struct failed_calls *failures; /* most time first */
    size_t latency_count;
    struct call_latency *latencies; /* a mount's are together */

    struct call_cost kinds[METADATA_KIND_COUNT]; /* of all directories but the system's */

    struct stats_tree merged;
};

/* Chooses files, directories and system prefixes by name. */
struct path_filter {
    bool (*accepts)(const char *path, const void *context);
    const void *context;
};

/* Takes a mount or `system` of one process, and adds to `unrecorded_ns` the time that no file's
 * record has. `filter` may be NULL. This and the next give false when memory runs out. */
bool calls_add_place(struct call_profile *calls, const struct stats_entry *place,
                     const struct path_filter *filter, uint64_t *unrecorded_ns);

/* How much of a place's unrecorded time delayed the job: all of a process's own, and of what the
 * ranks of an MPI job have in common, the slowest rank's share. */
double calls_share_of_one_rank(const struct stats_entry *place, int64_t ranks);

/* Fills the lists, once all places are in. */
bool calls_finish(struct call_profile *calls);
void calls_free(struct call_profile *calls);

#endif
