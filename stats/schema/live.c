#include "stats/schema/live.h"

#include "base/compiler.h"
#include "stats/missing.h"
#include "stats/schema/calls.h"
#include "stats/schema/layers.h"

#include <string.h>

STATS_DEFINE(live_job_class, JOB_COUNTERS, "job", STATS_NAMED_BY_TEXT, "a job that is watched");
STATS_DEFINE(live_sender_class, SENDER_COUNTERS, "sender", STATS_NAMED_BY_TEXT, "a live program");
STATS_DEFINE(live_file_class, LIVE_FILE_COUNTERS, "file", STATS_NAMED_BY_TEXT, "a busy file");
STATS_DEFINE(live_phases_class, LIVE_PHASES_COUNTERS, "phases", 0, "a live program's phases");
STATS_DEFINE(live_collector_class, COLLECTOR_COUNTERS, "collector", 0, "what a collector was sent");

const struct stats_class live_host_class = {
    .name = "host", .help = "a machine", .flags = STATS_NAMED_BY_TEXT};
const struct stats_class live_layer_class = {
    .name = "layer", .help = "an I/O layer", .flags = STATS_NAMED_BY_TEXT};
const struct stats_class live_totals_class = {.name = "totals", .help = "sums by class"};
const struct stats_class live_own_class = {.name = "own", .help = "a program's own nodes"};
const struct stats_class live_filtered_class = {.name = "filtered", .help = "a filter applies"};
const struct stats_class live_ucx_class = {.name = "ucx", .help = "what came in UCX's format"};

const struct stats_class *live_class_named(const char *name)
{
    static const struct stats_class *const others[] = {&directory_class, &failure_class,
                                                       &mount_class, &stats_missing_class};

    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strcmp(others[i]->name, name) == 0)
            return others[i];
    return layers[layer_of_class(&(struct stats_class){.name = name})].cls;
}
