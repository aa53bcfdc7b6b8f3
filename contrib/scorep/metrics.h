/* The metrics that the user's tokens choose from the aggregate. One thread makes the list, before
 * any other uses it. */
#ifndef IOTREE_CONTRIB_SCOREP_METRICS_H
#define IOTREE_CONTRIB_SCOREP_METRICS_H

#include <iotree/iotree.h>
#include <stdbool.h>

struct metric {
    char *name;
    char *full_name;             /* class.counter */
    const iotree_total_t *total; /* NULL if its class is not registered yet */
    size_t offset;               /* of the total; without one, where a search for it starts */
};

extern struct metric metrics[];
extern size_t metric_count;

/* Reads Score-P's variables, and says on stderr what can't be recorded. */
void metrics_choose(void);

/* Names those that never found their counter, and empties the list. */
void metrics_finish(void);

/* NULL if there is none. */
const struct metric *metrics_named(const char *name);

/* Moves `offset` on to the metric's total or, giving NULL, to the end of the aggregate. */
const iotree_total_t *metric_search(const struct metric *metric, size_t *offset);

#endif
