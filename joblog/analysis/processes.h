/* A job's processes, counted by how they ended. */
#ifndef IOTREE_JOBLOG_ANALYSIS_PROCESSES_H
#define IOTREE_JOBLOG_ANALYSIS_PROCESSES_H

#include "stats/tree.h"

enum outcome {
    OUTCOME_SUCCEEDED,
    OUTCOME_FAILED, /* it exited with a status other than 0 */
    OUTCOME_KILLED,
    OUTCOME_UNSEEN, /* a signal that nobody reported, or an exec of a program without probes */
    OUTCOME_RUNNING,
    OUTCOMES
};

enum { PROGRAM_NAME_ROOM = 256 };

/* Enough to tell a user which process is meant. */
struct process_note {
    int64_t pid;
    int64_t status;                  /* its exit status, or the signal */
    char program[PROGRAM_NAME_ROOM]; /* the base name of the last that it ran */
};

/* All zeros is a job without processes. */
struct process_tally {
    uint64_t total;
    uint64_t counts[OUTCOMES];
    struct process_note first[OUTCOMES];
};

/* Both take a process's entry in a job tree (joblog/darshan/trailer.h). */
void process_tally_add(struct process_tally *tally, const struct stats_entry *process);
void process_note_fill(struct process_note *note, const struct stats_entry *process);

#endif
