#include "stats/schema/live.h"

STATS_DEFINE(live_job_class, JOB_COUNTERS, "job", STATS_NAMED_BY_TEXT, "a job that is watched");
STATS_DEFINE(live_sender_class, SENDER_COUNTERS, "sender", STATS_NAMED_BY_TEXT, "a live program");
STATS_DEFINE(live_file_class, LIVE_FILE_COUNTERS, "file", STATS_NAMED_BY_TEXT, "a busy file");
STATS_DEFINE(live_collector_class, COLLECTOR_COUNTERS, "collector", 0, "what a collector was sent");

const struct stats_class live_host_class = {
    .name = "host", .help = "a machine", .flags = STATS_NAMED_BY_TEXT};
const struct stats_class live_layer_class = {
    .name = "layer", .help = "an I/O layer", .flags = STATS_NAMED_BY_TEXT};
const struct stats_class live_totals_class = {.name = "totals", .help = "sums by class"};
const struct stats_class live_own_class = {.name = "own", .help = "a program's own nodes"};
const struct stats_class live_ucx_class = {.name = "ucx", .help = "what came in UCX's format"};
