/* Sets apart the time that ranks spent in collective calls only waiting for one that came late.
 * That is an imbalance of their computing, which no change of their I/O would win back.
 *
 * The rank that comes last waits for nobody. So a layer needs no more time than its fastest rank
 * spent in it, or than the layer beneath needs. Where ranks take turns at being late, the shortest
 * call of each size tells what one takes when nobody is. */
#ifndef IOTREE_JOBLOG_ANALYSIS_LATE_RANKS_H
#define IOTREE_JOBLOG_ANALYSIS_LATE_RANKS_H

#include "joblog/analysis/usage.h"

/* Once the wall time is spread, sets each use's `needed` and the usage's `lateness`. */
void late_ranks_set_apart(struct usage *usage);

#endif
