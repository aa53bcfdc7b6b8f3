/* When in the run the leads spent each kind of their time (waits.h).
 *
 * The observer's samples place the waits that block. The rest looks like computing to it: calls
 * that the page cache served, and ranks that spin for each other. Those seconds are known in all,
 * and are moved out of the computing where the probes noted such calls. So each kind adds up to its
 * total, and no part of the run holds more than its length. */
#ifndef IOTREE_JOBLOG_ANALYSIS_WAIT_TIMELINE_H
#define IOTREE_JOBLOG_ANALYSIS_WAIT_TIMELINE_H

#include "joblog/analysis/waits.h"

struct wait_timeline {
    double seconds[WAIT_KINDS][RUN_BINS];
    double hidden[RUN_BINS]; /* the I/O that held nobody up, which goes on beside those */
};

/* Of a job that was observed, once its losses are known. False if the observer's part of the log
 * has no times but totals, as when it ran out of room. */
bool wait_timeline_make(struct wait_timeline *timeline, const struct waits *waits,
                        const struct ledger *ledger, const struct usage *usage);

#endif
