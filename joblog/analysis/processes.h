/* Lists a job's processes in its usage, and finds how each of them ended. */
#ifndef IOTREE_JOBLOG_ANALYSIS_PROCESSES_H
#define IOTREE_JOBLOG_ANALYSIS_PROCESSES_H

#include "joblog/analysis/usage.h"

/* Lists the process of an entry, and after it those that were merged into it. NULL when memory runs
 * out. */
struct process *processes_add(struct usage *usage, const struct stats_entry *entry, int64_t rank);

/* Takes a `signalled` entry. False when memory runs out. */
bool processes_add_signal(struct usage *usage, const struct stats_entry *entry);

/* Call it once all of those are in. */
void processes_find_endings(const struct usage *usage);

#endif
