/* Shares the job's stall time (waits.h) among its files and folders. The rules go on to share each
 * one's part among its causes, so that a finding's seconds are those that come back.
 *
 * Where the observer saw threads blocked on a file or in a directory, it knows for how much of that
 * time a lead stalled. The rest of the stall goes to the calls that it didn't see: first to those
 * of leads' main threads, which surely held the job up, and then to all others. Page faults and the
 * loader's calls have no probes, and get just what the observer saw.
 *
 * Without a stall time that can be trusted, all of the I/O time (wall_time.h) is taken as lost. */
#ifndef IOTREE_JOBLOG_ANALYSIS_LOSS_H
#define IOTREE_JOBLOG_ANALYSIS_LOSS_H

#include "joblog/analysis/waits.h"

/* Fills in the `loss` of each file and folder, and the usage's sums of them. It may add folders.
 * False when memory runs out. */
bool loss_share_out(struct usage *usage, const struct waits *waits, const struct ledger *ledger);

/* Sets only how long the calls on each took, and which part of that leads' main threads spent. */
void loss_weigh(struct usage *usage, const struct ledger *ledger);

/* Once each has its `lost`: fills in the usage's sums of them, and gives the seconds in calls. */
double loss_add_up(struct usage *usage);

#endif
