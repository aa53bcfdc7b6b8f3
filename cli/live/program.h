/* From the entries of the live tree (stats/schema/live.h) to the rows of a model. */
#ifndef IOTREE_CLI_LIVE_PROGRAM_H
#define IOTREE_CLI_LIVE_PROGRAM_H

#include "cli/live/model.h"

enum part_kind { PART_MOUNT, PART_FILE, PART_KINDS };

/* What a sender's entry says, kept small. All zeros is one that hasn't been read. */
struct program {
    struct program *next; /* that the same process ran */
    char *process;        /* HOST:PID */
    char *command;
    int64_t rank;
    enum row_state state;
    struct reading reading;
    uint64_t missed_calls;
    bool is_filtered;
    struct job_labels labels;
    struct program_part *parts[PART_KINDS];
    struct program_phase *phases;
    const struct program_phase *current_phase;
    uint64_t unsent_phases;
};

/* Replaces all but `next`, and borrows nothing. */
void program_read(struct program *program, const struct stats_entry *sender);
void program_free(struct program *program);

/* Reports a process of the job, as the sum of the programs from `first` on. A job's rates are the
 * sum of its processes', and so are its totals unless its feed sets higher ones. */
void program_report(struct model *model, struct row *job, uint64_t identity,
                    const struct program *first);

/* Reports a job's entry of a collector's tree, with all its senders. */
void model_report_job(struct model *model, const struct stats_entry *entry);

#endif
