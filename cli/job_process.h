/* Builds the tree of one process (schema/process.h) from the spools of the programs that it ran. */
#ifndef IOTREE_CLI_JOB_PROCESS_H
#define IOTREE_CLI_JOB_PROCESS_H

#include "stats/view.h"

#include <sys/types.h>

/* What its parent saw of a process. */
struct process_life {
    pid_t pid;
    int wait_status;
    uint64_t start_unix_ns;
    uint64_t end_unix_ns;
};

/* Adds the next program to a tree, which starts empty and is the caller's to free. After
 * UCS_ERR_INVALID_PARAM (a damaged spool) it holds what could be read. */
ucs_status_t job_process_add_program(struct stats_tree *process, const struct spool_view *view);

/* Makes an empty tree that of a child of ours that left no spool. */
ucs_status_t job_process_describe(struct stats_tree *process, const struct process_life *life,
                                  const char *command);

/* Whether its last program neither exited nor still runs, and so may have called exec. */
bool job_process_may_go_on(const struct stats_tree *process);

void job_process_set_ending(struct stats_tree *process, const struct process_life *life);

#endif
