/* The counters that `iotree run --ucx` received, in a file of the job's folder, and shared out
 * among the job's processes. The file is a tree with a HOST:PID for each process under its root,
 * and UCX's nodes under that. */
#ifndef IOTREE_JOBLOG_JOBS_UCX_COUNTERS_H
#define IOTREE_JOBLOG_JOBS_UCX_COUNTERS_H

#include "base/id_table.h"
#include "stats/tree.h"

struct ucx_counters {
    struct stats_tree tree;
    struct id_table untaken; /* the processes that have nodes, by name */
};

/* Gives 0 or an error number. */
int ucx_counters_store(const char *folder, const struct stats_tree *tree);

/* A folder without the file gives none. False without memory. The caller frees them in either
 * case. */
bool ucx_counters_read(struct ucx_counters *counters, int folder);
void ucx_counters_free(struct ucx_counters *counters);

/* The entry of the process of this name, for process_absorb. NULL if there is none, or it has been
 * taken before. */
const struct stats_entry *ucx_counters_take(struct ucx_counters *counters, const char *name);

#endif
