/* A job's metadata calls by directory and kind, its failures and its latencies
 * (stats/schema/calls.h), added up over its processes. Only a log with a trailer has any. */
#ifndef IOTREE_JOBLOG_ANALYSIS_CALLS_H
#define IOTREE_JOBLOG_ANALYSIS_CALLS_H

#include "base/buffer.h"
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

/* The calls of a kind that found their names. */
static inline uint64_t calls_that_found(const struct directory_calls *calls, enum call_kind kind)
{
    return calls->kinds[kind].calls - calls->missing_by_kind[kind].calls;
}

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
    struct buffer directories; /* of struct directory_calls, most time first */
    struct buffer failures;    /* of struct failed_calls, most time first */
    struct buffer latencies;   /* of struct call_latency; a mount's are together */

    struct call_cost kinds[METADATA_KIND_COUNT]; /* of all directories but the system's */

    struct stats_tree merged;
};

/* Chooses files, directories and system prefixes by name. */
struct path_filter {
    bool (*accepts)(const char *path, const void *context);
    const void *context;
};

/* `filter` may be NULL. */
static inline bool filter_accepts(const struct path_filter *filter, const char *path)
{
    return !filter || filter->accepts(path, filter->context);
}

/* Merges an entry that any release wrote into the child of `parent` with this release's class and
 * this name. NULL when memory runs out, or without a parent. */
struct stats_entry *merge_as(struct stats_tree *tree, struct stats_entry *parent,
                             const struct stats_class *cls, const char *name,
                             const struct stats_entry *from);

/* Takes a mount or `system` of one process. This and calls_finish give false without memory. */
bool calls_add_place(struct call_profile *calls, const struct stats_entry *place,
                     const struct path_filter *filter);

/* How much of a place's unrecorded time delayed the job: all of a process's own, and of what the
 * ranks of an MPI job have in common, the slowest rank's share. */
double calls_share_of_one_rank(const struct stats_entry *place, int64_t ranks);

/* Fills the lists, once all places are in. */
bool calls_finish(struct call_profile *calls);
void calls_free(struct call_profile *calls);

#endif
