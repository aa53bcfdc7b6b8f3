#include "stats/schema/waits.h"

enum { NAMED = STATS_NAMED_BY_TEXT | STATS_NO_TOTALS };

STATS_DEFINE(watched_class, WATCHED_COUNTERS, "watched", NAMED, "a process as the observer saw it");
STATS_DEFINE(waited_class, WAITED_COUNTERS, "waited", NAMED, "a file that a process waited for");
STATS_DEFINE(waited_phase_class, WAITED_PHASE_COUNTERS, "waited_phase", NAMED,
             "a phase as the observer saw it");
STATS_DEFINE(waits_class, WAITS_COUNTERS, "waits", STATS_NO_TOTALS, "where a lead's time went");

const struct stats_class program_class = {
    .name = "program", .help = "what a watched process ran", .flags = NAMED};
