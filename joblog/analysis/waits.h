/* Where the leads' wall time went, and the job's stall time: what it would gain if I/O were free.
 *
 * The observer sees the calls that block (stats/schema/waits.h). One that doesn't, such as a read
 * from the page cache, looks like computing to it, and is known from the probes' own times. The
 * kernel's work on a major page fault is known from the ledger. */
#ifndef IOTREE_JOBLOG_ANALYSIS_WAITS_H
#define IOTREE_JOBLOG_ANALYSIS_WAITS_H

#include "joblog/analysis/ledger.h"
#include "joblog/analysis/run_bins.h"
#include "joblog/analysis/waited_paths.h"

/* File calls, page faults and helpers' I/O are the stalls. */
enum wait_kind {
    WAIT_COMPUTING,
    WAIT_FILE_CALLS,
    WAIT_PAGE_FAULTS,
    WAIT_HELPERS_IO,
    WAIT_SOCKETS,
    WAIT_OTHER_RANKS,
    WAIT_SLEEP,
    WAIT_STOPS,
    WAIT_OTHER,
    WAIT_KINDS
};

struct waits {
    bool is_observed;           /* there is a lead that the observer saw */
    bool is_whole;              /* it saw all leads, and /proc hid no calls */
    bool is_measured;           /* and its stall time is more to be trusted than the I/O time */
    double seconds[WAIT_KINDS]; /* of ranks, their mean */
    double stall_seconds;
    double stopped_seconds;    /* at most, by which the tracer made the run longer */
    double hidden_seconds;     /* at most, in which helpers did I/O and no lead stalled */
    double uncounted_seconds;  /* of all threads, in page faults and in calls without probes */
    double timeline[RUN_BINS]; /* the stall in each equal part of the run */
    struct buffer paths;       /* of struct waited_path, most waited for first */

    /* For joblog/analysis/loss.h. The first two are summed over the leads, as the paths are. */
    double summed_seconds;     /* of stall, without `library_seconds` */
    double busy_fault_seconds; /* the part in page faults that kept a processor busy */
    double library_seconds;    /* of the job's stall, in layers that make collective calls */
    double uncounted_call_seconds;
    double sample_weight;  /* what the scheduler's count makes of a second that was sampled */
    double job_weight;     /* what a second of that sum costs the job */
    double children_in_io; /* the share of their running that was I/O, of children and of threads */
    double threads_in_io;
    size_t leads;
};

/* False when memory runs out. The usage's wall time and lateness must be known. */
bool waits_find(struct waits *waits, const struct ledger *ledger, const struct usage *usage);

void waits_free(struct waits *waits);

/* The `waits` entry of a lead; NULL for any other process. */
const struct stats_entry *waits_of(const struct process_ledger *process);

/* What the time of a counter from WAITS_RUNNING to WAITS_OTHER looks like to the observer. */
enum wait_kind waits_kind_of(unsigned counter);

/* Whether /proc hid a process's calls for more than a moment, as it does while one ends. */
bool waits_were_refused(const struct process_ledger *process);

#endif
