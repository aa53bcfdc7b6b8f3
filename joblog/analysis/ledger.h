/* Balances a job's books: the kernel's figures for each process (stats/schema/ledger.h), less those
 * of the children that it reaped, against what the probes counted. What remains is unexplained. */
#ifndef IOTREE_JOBLOG_ANALYSIS_LEDGER_H
#define IOTREE_JOBLOG_ANALYSIS_LEDGER_H

#include "joblog/analysis/usage.h"
#include "stats/schema/ledger.h"
#include "stats/schema/tracer.h"

/* When one program spent one kind of its time. */
struct placed {
    struct placed *next;
    enum placed_time kind;
    const struct stats_entry *time_bins;
};

/* One process, as its probes and the observer knew it. */
struct process_ledger {
    uint64_t host; /* a hash of its name */
    uint64_t pid;
    uint64_t parent_id;
    const char *program;
    const struct stats_entry *watched; /* NULL if the observer never saw it */
    unsigned programs;                 /* that had probes, or a tracer */
    uint64_t last_seen_ns;
    bool is_running;
    bool has_ended_in_order; /* its last program took its ledger */
    bool is_mpi_rank;
    uint64_t values[LEDGER_COUNTERS_COUNT]; /* the probes' are added up over its programs */
    uint64_t stopped_ns;                    /* by the tracer */
    struct placed *placed;

    /* ledger_finish sets the rest. */
    struct process_ledger *parent; /* NULL if none is known */
    uint64_t own[LEDGER_FIGURES];
    uint64_t unexplained[DIRECTIONS];
    uint64_t fault_ns; /* the processor time that its major faults are taken to have used */

    /* For ledger.c. Its children's figures are in its own reading, or came after that. */
    struct process_ledger *same_pid;
    uint64_t reaped[LEDGER_FIGURES];
    uint64_t reaped_later[LEDGER_FIGURES];
    unsigned children;
    unsigned open_children;
};

/* All zeros is a job of which the kernel has told nothing. */
struct ledger {
    struct buffer processes; /* pointers */
    bool is_traced;
    uint64_t tracer[TRACER_COUNTERS_COUNT];

    /* ledger_finish sets these. */
    bool is_known;
    bool lacks_bytes; /* of a process that no parent answers for */
    uint64_t figures[LEDGER_FIGURES];
    uint64_t unexplained[DIRECTIONS];
    uint64_t counted[DIRECTIONS]; /* in records, system prefixes too */
    uint64_t other[DIRECTIONS];
    double unexplained_seconds; /* in the kernel */
    uint64_t left_mappings;     /* processes that ended without counting theirs */

    struct stats_tree watched; /* by host */
    struct stats_tree placed;
    struct id_table by_identity;
    struct id_table by_pid;
};

#define EACH_LEDGER(each, ledger) BUFFER_EACH (struct process_ledger *, each, &(ledger)->processes)

/* Both give false when memory runs out. The first takes a process as the reader gives it. */
bool ledger_add_process(struct ledger *ledger, const struct stats_entry *process);
bool ledger_finish(struct ledger *ledger);
void ledger_free(struct ledger *ledger);

/* The `host` of the process that is named HOST:PID. */
uint64_t ledger_host_of(const char *name);

/* A counter of watched_class; 0 for a process that the observer never saw. */
uint64_t ledger_watched(const struct process_ledger *process, unsigned counter);

/* All its threads' time blocked in file calls, by the observer. */
uint64_t ledger_blocked_ns(const struct process_ledger *process);

/* Its main thread's time in counted calls, by the probes. */
uint64_t ledger_main_call_ns(const struct process_ledger *process);

static inline uint64_t ledger_unexplained_bytes(const struct ledger *ledger)
{
    return ledger->unexplained[READING] + ledger->unexplained[WRITING];
}

/* Whether so much is unexplained that it may change a verdict. `mapped` bytes are explained too. */
bool ledger_bytes_matter(const struct ledger *ledger, uint64_t mapped);
bool ledger_time_matters(const struct ledger *ledger, double run_seconds);

#endif
