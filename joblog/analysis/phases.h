/* A job's phases (stats/schema/phases.h), added up by name over its processes, and its epochs.
 *
 * A phase is kept as a small job of its own: each process that counted in it is there once more,
 * with only what it counted in that phase or in those inside it. analysis_open_phase then puts
 * those through the same analysis as the job. Only a log with a trailer has any. */
#ifndef IOTREE_JOBLOG_ANALYSIS_PHASES_H
#define IOTREE_JOBLOG_ANALYSIS_PHASES_H

#include "joblog/analysis/waits.h"

/* One process's part in a phase. */
struct phase_part {
    struct phase_part *next;
    struct stats_entry *process;
    int64_t rank;
    uint64_t ns; /* for which it had the phase open, between these two moments */
    uint64_t first_unix_ns;
    uint64_t last_unix_ns;
};

/* A `waited_phase` entry, with those under it. */
struct phase_sighting {
    struct phase_sighting *next;
    const struct stats_entry *entry;
};

struct phase_total {
    const char *name;
    const char *within; /* the phase around it where it took longest; NULL at the top */
    uint64_t within_ns;
    uint64_t count;
    double seconds; /* wall time */
    struct phase_part *parts;
    struct phase_sighting *sightings;
    uint64_t latest_process;
};

struct epoch_total {
    uint64_t number;
    const char *name;
    uint64_t start_unix_ns;
    uint64_t end_unix_ns; /* UINT64_MAX if it was left open */
};

/* All zeros is a job without any. It owns all that it points to, but for the sightings. */
struct phases {
    struct buffer totals; /* pointers; once finished, most time first */
    struct buffer epochs; /* pointers; once finished, in their order */

    struct stats_tree held;
    struct id_table by_name;
    struct id_table by_number;
    uint64_t processes;
};

/* Both give false when memory runs out. The first takes a process as the reader gives it. The
 * second borrows the observer's entries from the ledger. */
bool phases_add_process(struct phases *phases, const struct stats_entry *process, int64_t rank);
bool phases_finish(struct phases *phases, const struct ledger *ledger, const struct usage *usage);
void phases_free(struct phases *phases);

/* What the observer saw of a phase, over the leads that were in it. */
struct phase_waits {
    bool is_sampled;
    double seconds[WAITED_PHASE_COUNTERS_COUNT];
    struct buffer paths; /* of struct waited_path, most waited for first */
};

/* False when memory runs out. The caller frees the paths whatever the result. */
bool phases_find_waits(struct phase_waits *waits, const struct phase_total *phase);

/* When a phase was open. */
struct phase_timeline {
    struct interval span;     /* from its first begin to its last end */
    bool is_placed;           /* else its time is only spread evenly over each process's span */
    double seconds[RUN_BINS]; /* processes side by side count once */
};

void phases_find_timeline(struct phase_timeline *timeline, const struct phase_total *phase,
                          const struct usage *usage);

#endif
