/* The model's views but that of jobs. A view lists groups, such as users, and a group lists the
 * share that each job has in it. */
#ifndef IOTREE_CLI_LIVE_GROUPS_H
#define IOTREE_CLI_LIVE_GROUPS_H

#include "cli/live/model.h"

/* Once the jobs of a sample are settled: reports all groups and shares, and finds the hotspot. */
void groups_report(struct model *model);

#endif
