/* The phases of the model's jobs and processes: which one each is in now, and a row for each phase.
 * A phase goes by its path, such as "train / checkpoint". */
#ifndef IOTREE_CLI_LIVE_PHASES_H
#define IOTREE_CLI_LIVE_PHASES_H

#include "cli/live/program.h"

/* Reads those of a sender's entry into a program that has none. */
void phases_read_sender(struct program *program, const struct stats_entry *sender);
void phases_free(struct program *program);

/* Reports the phases of a process's programs to its job, and to its own row if that is open. */
void phases_report(struct model *model, struct row *process, const struct program *first);

/* Once its processes are settled, a job is in the phase that most of them are in. */
void phases_settle_job(struct row *job);

#endif
