/* A job's blind spots (stats/schema/blind_spot.h), added up over its processes. */
#ifndef IOTREE_JOBLOG_ANALYSIS_BLIND_SPOTS_H
#define IOTREE_JOBLOG_ANALYSIS_BLIND_SPOTS_H

#include "stats/schema/blind_spot.h"
#include "stats/tree.h"

enum { BLIND_NAMES_KEPT = 8, BLIND_NAME_ROOM = 80 };

/* Of one counter. All zeros is none. */
struct blind_tally {
    uint64_t times;
    size_t name_count;
    bool has_more_names;
    char names[BLIND_NAMES_KEPT][BLIND_NAME_ROOM];
};

/* Takes any child of a process. */
void blind_spots_add(struct blind_tally tallies[BLIND_SPOT_COUNTERS_COUNT],
                     const struct stats_entry *entry);

#endif
