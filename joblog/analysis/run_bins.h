/* Seconds of something, placed in equal parts of a job's run. Each function adds to an array of
 * RUN_BINS values, and leaves out what lies beyond the run. */
#ifndef IOTREE_JOBLOG_ANALYSIS_RUN_BINS_H
#define IOTREE_JOBLOG_ANALYSIS_RUN_BINS_H

#include "joblog/analysis/usage.h"

enum { RUN_BINS = 50 };

/* Seconds from the job's start. */
struct interval {
    double start;
    double end;
};

/* Spreads seconds evenly over an interval. */
void run_bins_spread(double *bins, const struct usage *usage, struct interval interval,
                     double seconds);

/* Adds the time of a `time_bins` entry (stats/schema/time_bins.h), multiplied by `factor`. */
void run_bins_add(double *bins, const struct usage *usage, const struct stats_entry *time_bins,
                  double factor);

/* The same for the time of one counter of a `waits` entry. If the log doesn't say when that was
 * spent, it is spread over the lead's time. */
void run_bins_add_waits(double *bins, const struct usage *usage, const struct stats_entry *waits,
                        unsigned counter, double factor);

double run_bins_sum(const double *bins);

#endif
