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
    struct total *totals;
    size_t total_count;
    struct sender_facts *senders; /* those that have a snapshot */
    size_t sender_count;
};

struct census {
    uint64_t counts[COLLECTOR_COUNTERS_COUNT];
    size_t sender_count;
    struct census_job *jobs; /* by name */
    size_t job_count;
    struct arena memory;
};

/* Of the job of this name, or with NULL of all. The caller frees it whatever the result. */
bool census_take(struct census *census, struct registry *registry, const char *job,
                 bool with_senders);
void census_free(struct census *census);

/* The two answers. The caller checks `out->failed`. */
void metrics_write(const struct census *census, struct buffer *out);
void live_tree_write(struct census *census, const struct dump_form *form, struct buffer *out);

/* The root and the jobs. */
enum { LEVELS_WITHOUT_SENDERS = 2 };

#endif
