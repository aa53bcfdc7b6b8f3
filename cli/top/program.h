/* What a sender's entry (stats/schema/live.h) says, kept small, and its way into the model. */
#ifndef IOTREE_CLI_TOP_PROGRAM_H
#define IOTREE_CLI_TOP_PROGRAM_H

#include "cli/top/model.h"
#include "stats/tree.h"

/* All zeros is one that hasn't been read. */
struct program {
    struct program *next; /* that the same process ran */
    char *process;        /* HOST:PID */
    char *command;
    int64_t rank;
    enum row_state state;
    struct reading reading;
    uint64_t missed_calls;

    struct program_file *files;
    size_t file_count;
};

/* Replaces all but `next`, and borrows nothing. */
void program_read(struct program *program, const struct stats_entry *sender);
void program_free(struct program *program);

/* Reports a process of the job, as the sum of the programs from `first` on. */
void program_report(struct model *model, struct row *job, uint64_t identity,
                    const struct program *first);

/* Of a sender's or a job's entry. */
void live_totals_of(const struct stats_entry *owner, uint64_t totals[AMOUNTS]);

#endif
