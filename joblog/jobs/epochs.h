/* Turns the counts of a process's epochs into processes of their own, which a job's writer takes.
 * Time and memory grow with those counts, however many epochs there are. */
#ifndef IOTREE_JOBLOG_JOBS_EPOCHS_H
#define IOTREE_JOBLOG_JOBS_EPOCHS_H

#include "joblog/jobs/family.h"

/* The number of the last epoch that the process began or counted in. */
uint32_t job_epoch_count(const struct process_trees *trees);

/* Gives each epoch the process's name and programs, an `epoch` entry and the mounts' facts. Its
 * entry has no start if the process only inherited it. Nothing can be added to the trees or asked
 * of the function above afterwards. False without memory. */
bool job_epochs_complete(struct process_trees *trees);

#define JOB_EACH_EPOCH(process, trees)                                                          \
    for (struct stats_entry *process = (trees)->epochs.root ? (trees)->epochs.root->first_child \
                                                            : NULL;                             \
         process; process = process->next)

/* A counter of the `epoch` entry of such a process, which may be NULL. */
uint64_t job_epoch_value(const struct stats_entry *process, uint32_t counter);

#endif
