/* Gives a phase its part of the job's stall time, so that the two can't disagree.
 *
 * A second in calls on a file costs a phase what such a second cost the job (loss.h), with those of
 * leads' main threads and those of helpers kept apart. But a helper's calls may count in one phase
 * while they hold its lead up in another. So where the observer saw a lead in the phase, that tells
 * what helpers and page faults cost it. */
#ifndef IOTREE_JOBLOG_ANALYSIS_PHASE_LOSS_H
#define IOTREE_JOBLOG_ANALYSIS_PHASE_LOSS_H

#include "joblog/analysis/analysis.h"

/* Before the phase's usage is finished: adds the mapped files whose page faults it stalled for.
 * False when memory runs out. */
bool phase_loss_add_faults(struct phase_analysis *phase, const struct analysis *job);

/* Once its wall time is spread: fills in its losses and its stall time. */
void phase_loss_share_out(struct phase_analysis *phase, const struct analysis *job);

#endif
