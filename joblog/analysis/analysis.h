/* The one analysis of a job's log. An analysis has one user at a time, and prints nothing.
 *
 * The reader's processes and rows go into a usage (usage.h), into tables of metadata calls
 * (calls.h) and into call sites (sites.h). code.h tells the job's code from its data, and aliases.h
 * gives files their last names.
 *
 * wall_time.h finds how long the calls on each file and directory took, and late_ranks.h what of
 * that was only waiting for a rank. ledger.h holds the counts against the kernel's, and waits.h
 * finds the stall time, which wait_timeline.h places in the run. loss.h shares that among the files
 * and directories, and the rules split each one's part among its causes (findings.h). load.h adds
 * the job up by mount, for a site.
 *
 * phases.h keeps each phase's counts apart. One phase at a time can then be analysed like the job,
 * with its part of the job's stall time (phase_loss.h).
 *
 * document.h makes one JSON document of it all, which the summary, the report and `diff` show, so
 * that no two screens can disagree. listings.h makes the long lists that it leaves out, and
 * difference.h compares two jobs. */
#ifndef IOTREE_JOBLOG_ANALYSIS_ANALYSIS_H
#define IOTREE_JOBLOG_ANALYSIS_ANALYSIS_H

#include "joblog/analysis/aliases.h"
#include "joblog/analysis/directories.h"
#include "joblog/analysis/findings.h"
#include "joblog/analysis/load.h"
#include "joblog/analysis/phases.h"

/* All the rows of one layer. */
struct layer_total {
    struct role_columns columns;
    uint64_t names;
    uint64_t sums[LAYER_MOST_COUNTERS]; /* of its summed counters; the others stay 0 */
    struct id_table calls_by_size;      /* from the rows' most common sizes */
};

struct analysis {
    const char *path;
    const struct path_filter *filter;
    struct job_reader reader;
    struct usage usage;
    struct call_profile calls;
    struct sites sites;
    struct aliases aliases;
    struct ledger ledger;
    struct waits waits;
    struct findings findings;
    struct phases phases;
    struct job_load load;
    struct layer_total layers[MODULE_IDS];

    struct stats_tree files;  /* rolled up; see directories.h */
    struct stats_tree system; /* the same for the system prefixes, which are the root's children */
    struct id_table code;     /* the entries of `files` that are no data */

    /* The `missing` and `blind_spot` entries and the program's own nodes, over all processes. */
    struct stats_tree merged;
    uint64_t folded_calls;
    uint64_t mapped_files;
    bool has_remote_files;
};

/* Reads a log with its late ones; `filter` may be NULL. It gives false with the cause in the
 * reader's `log`. `path` and `filter` are borrowed, and the caller closes the analysis whatever the
 * result. */
bool analysis_open(struct analysis *analysis, const char *path, const struct path_filter *filter);
void analysis_close(struct analysis *analysis);

/* As analysis_open without a filter, but quicker and smaller: `files`, `system`, `load` and the
 * figures of mapped and remote files stay empty. It serves for a brief document and a difference.
 */
bool analysis_open_brief(struct analysis *analysis, const char *path);

/* A row of a file, or of one of its datasets, with its totals by role. */
struct counted_row {
    const struct job_row *row;
    const struct role_columns *columns;
    const uint64_t *totals;
    struct use *use;
};

/* For a view that wants more of the rows than a usage keeps. False when memory runs out. */
typedef bool counted_row_visitor(void *context, const struct counted_row *counted);

/* As analysis_open without a filter, and it passes on each row once that is counted. Its uses all
 * have their `totals`. */
bool analysis_open_visiting(struct analysis *analysis, const char *path, counted_row_visitor *visit,
                            void *context);

/* Its `counts` have no reader, aliases, ledger, waits, phases or load of their own. */
struct phase_analysis {
    const struct phase_total *total;
    struct phase_waits waits;
    double stall_seconds;
    struct analysis counts;
};

/* For one of the job's phases. False when memory runs out. The caller closes it whatever the
 * result, and before the job's. */
bool analysis_open_phase(struct phase_analysis *phase, const struct analysis *job,
                         const struct phase_total *total);
void analysis_close_phase(struct phase_analysis *phase);

static inline uint64_t analysis_mapped_bytes(const struct analysis *analysis)
{
    return analysis->files.root->values[TRAFFIC_BYTES_MAPPED];
}

#endif
