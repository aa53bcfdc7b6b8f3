/* Builds the tree of one process (stats/schema/process.h) from its programs and its relatives. */
#ifndef IOTREE_JOBLOG_JOBS_PROCESS_H
#define IOTREE_JOBLOG_JOBS_PROCESS_H

#include "joblog/jobs/family.h"
#include "joblog/jobs/manifest.h"
#include "stats/view.h"

void job_process_free(struct process_trees *process);

/* Adds the next program to trees that start empty; of a sealed spool, what its job's log lacks.
 * After UCS_ERR_INVALID_PARAM (a damaged spool) they hold what could be read. */
ucs_status_t job_process_add_program(struct process_trees *process, const struct spool_view *view,
                                     bool is_sealed);

/* As process_absorb, with the epochs. */
bool job_process_absorb_all(struct process_trees *into, const struct process_trees *process);

/* Makes empty trees those of a process that left no spool. */
bool job_process_describe(struct process_trees *process, const struct process_life *life,
                          pid_t parent, const char *command);

/* Notes one of blind_spot_class's counters, under that name. False without memory. */
bool job_process_add_blind_spot(struct process_trees *process, pid_t pid, unsigned counter,
                                const char *text);

/* NULL if there is none. */
struct stats_entry *job_process_last_program(const struct stats_tree *process);

/* Whether its last program neither exited nor still runs, and so may have called exec. */
bool job_process_may_go_on(const struct stats_tree *process);

void job_process_set_ending(struct stats_tree *process, const struct process_life *life);

/* The last moment at which it is known to have lived. */
uint64_t job_process_last_seen(const struct stats_tree *process);

enum record_kind { ANY_RECORD, RECORD_WITH_PATH /* not a standard stream */ };

bool job_process_has_records(const struct stats_tree *process, enum record_kind kind);

#endif
