/* A copy of a registry at one moment, so that an answer is worked out without its lock. */
#ifndef IOTREE_CLI_COLLECT_CENSUS_H
#define IOTREE_CLI_COLLECT_CENSUS_H

#include "base/arena.h"
#include "cli/collect/registry.h"
#include "transport/encode.h"

struct total {
    const struct series *series;
    const char *job;
    uint64_t value;
};

struct census_job {
    const char *name;
    uint64_t row[JOB_COUNTERS_COUNT];
    uint64_t born_ns; /* on the steady clock */
    struct job_labels labels;
    struct tally_list loads;
    struct total *totals;
    size_t total_count;
    struct sender_facts *senders; /* those that have a snapshot */
    size_t sender_count;
};

struct census {
    uint64_t taken_ns;                    /* on the steady clock */
    struct tally_list tallies[JOB_LOADS]; /* only in a census of all jobs */
    uint64_t counts[COLLECTOR_COUNTERS_COUNT];
    size_t sender_count;
    struct census_job *jobs; /* by name */
    size_t job_count;
    struct arena memory;
};

enum census_extent { JOBS_ONLY, WITH_SENDERS, WITH_TALLIES };

/* Of the job of this name, or with NULL of all. The caller frees it whatever the result. */
bool census_take(struct census *census, struct registry *registry, const char *job,
                 enum census_extent extent);
void census_free(struct census *census);

/* Two of the answers. The caller checks `out->failed`. In the first, the counters of jobs and
 * tallies that were born after `zeros_after_ns` are 0 (scrapers.h). */
void metrics_write(const struct census *census, uint64_t zeros_after_ns, struct buffer *out);
void live_tree_write(struct census *census, const struct dump_form *form, struct buffer *out);

/* Adds one job of that tree to the root of another. */
struct stats_entry *live_tree_add_job(struct stats_tree *tree, struct census_job *job);

/* The root and the jobs. */
enum { LEVELS_WITHOUT_SENDERS = 2 };

#endif
