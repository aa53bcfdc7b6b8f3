/* What the observer left in a job's folder (stats/schema/waits.h), shared out among the processes
 * that have spools. Each takes its own `watched` entry, and those of its descendants that have no
 * spool, such as static programs. Functions give false when memory runs out. */
#ifndef IOTREE_JOBLOG_JOBS_OBSERVED_H
#define IOTREE_JOBLOG_JOBS_OBSERVED_H

#include "base/id_table.h"
#include "joblog/jobs/spools.h"

struct observed {
    struct stats_tree tree;
    struct id_table by_identity;
    struct sighting *command; /* NULL if nothing was observed */
};

/* A folder without an observer's spool gives an empty one. The caller frees it in either case. */
bool observed_read(struct observed *observed, struct spool_list *spools);
void observed_free(struct observed *observed);

/* Adds a process's share to its tree. If it could not count its mappings itself, they get the bytes
 * that the observer saw. With `is_sealed`, a log has its descendants already. */
bool observed_add_to(struct observed *observed, struct stats_tree *process, pid_t pid,
                     uint64_t birth, bool is_sealed);

/* The same for a command that left no spool. */
bool observed_add_to_command(struct observed *observed, struct stats_tree *process);

/* For a rank that writes its own log: the waits of the lead that it is a helper of, if it isn't one
 * itself. */
bool observed_add_lead(struct observed *observed, struct stats_tree *process, pid_t pid,
                       uint64_t birth);

/* For a job that has no spools at all: makes an empty tree that of one watched process. */
bool observed_describe(const struct stats_entry *watched, struct process_trees *process);

#endif
