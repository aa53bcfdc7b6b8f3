/* Turns time inside calls, which adds up over processes, into time on the clock. */
#ifndef IOTREE_JOBLOG_ANALYSIS_WALL_TIME_H
#define IOTREE_JOBLOG_ANALYSIS_WALL_TIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A rank, or a process without one. Times are seconds, from the start of the job. */
struct worker {
    double start;
    double end;
    double io_seconds;
    double weight; /* what a second of its I/O costs the job */

    uint64_t bytes;
    uint64_t team; /* equal for those that are meant to share work; 0 if that is unknown */
};

/* Sets every weight. A worker's I/O is taken as spread evenly over its life. At each moment the job
 * loses as much as its busiest worker does, and that loss is split by the square of how busy each
 * is. So workers that follow each other weigh 1, and N equal ones side by side 1/N. False when
 * memory runs out. */
bool wall_time_weigh(struct worker *const *workers, size_t count);

#endif
