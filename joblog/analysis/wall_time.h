/* The one notion of I/O time, whether or not it held the job up: turns time inside calls, which
 * adds up over processes, into time on the clock.
 *
 * A worker's I/O is taken as spread evenly over its life. At each moment the job loses as much as
 * its busiest worker does, and that loss is split by the square of how busy each is. So workers
 * that follow each other add up, and equal ones side by side count once. */
#ifndef IOTREE_JOBLOG_ANALYSIS_WALL_TIME_H
#define IOTREE_JOBLOG_ANALYSIS_WALL_TIME_H

#include "joblog/analysis/usage.h"

/* Finds the job's I/O time, and gives each use and folder of a finished usage its part of that.
 * False when memory runs out. */
bool wall_time_spread(struct usage *usage);

/* The time on the clock that the `seconds` of some workers take, and 0 if memory runs out. The
 * buffer has pointers. It sets their `weight`. */
double wall_time_of(const struct buffer *workers);

/* Whether a portion's time is the job's, and is outside that of any other. */
static inline bool portion_counts(const struct portion *portion)
{
    if (portion_folder(portion))
        return folder_is_the_jobs(portion_folder(portion));
    return portion->use && portion->use->is_top;
}

/* How long some calls would keep the job if it made no others: all of them, and the reads and the
 * writes among them. Bytes over these are the job's bandwidth. */
struct clock_time {
    double seconds;
    double moving[DIRECTIONS];
};

/* `chosen` has pointers to the portions of those calls. It uses the workers' `seconds` and
 * `weight`. */
struct clock_time wall_time_alone(const struct usage *usage, const struct buffer *chosen);

#endif
