#include "stats/schema/calls.h"

#include "stats/histogram.h"
#include "stats/schema/heatmap.h"
#include "stats/schema/process.h"

_Static_assert((int)LATENCY_MAX == (int)HISTOGRAM_BINS, "the bins come first");

#define WORD(X, name, word, calls) word,

const char *const call_kind_words[CALL_KINDS] = {METADATA_KINDS(WORD, ) "read", "write"};

enum { TIMED = STATS_IN_TICKS | STATS_NAMED_BY_TEXT | STATS_BY_PERIOD };

STATS_DEFINE(directory_class, DIRECTORY_COUNTERS, "directory", TIMED, "metadata calls by kind");
STATS_DEFINE(failure_class, FAILURE_COUNTERS, "failure", TIMED, "failed calls by kind and error");
STATS_DEFINE(latency_class, LATENCY_COUNTERS, "latency", TIMED | STATS_HISTOGRAM | STATS_NO_TOTALS,
             "calls by how long they took: each bin starts where the one before ends");
STATS_DEFINE(rank_spread_class, RANK_SPREAD_COUNTERS, "rank_spread", 0,
             "how unevenly ranks spent the time that no record has");
STATS_DEFINE(heatmap_class, HEATMAP_COUNTERS, "heatmap",
             TIMED | STATS_NO_TOTALS | STATS_ACROSS_PHASES, "bytes over time");

const struct stats_class latencies_class = {.name = "latencies",
                                            .help = "how long a mount's calls take",
                                            .flags = STATS_NAMED_BY_TEXT | STATS_BY_PERIOD};

uint64_t calls_unrecorded_time(const struct stats_entry *top)
{
    uint64_t ns = 0;

    STATS_EACH_CHILD (mount, top)
        STATS_EACH_CHILD (entry, mount)
            if (stats_entry_is(mount, &mount_class) && stats_entry_is(entry, &directory_class))
                ns += stats_entry_value(entry, &directory_class, DIRECTORY_UNRECORDED_TIME);
    return ns;
}

bool calls_add_rank_spread(struct stats_tree *tree, struct stats_entry *top)
{
    const struct stats_class *cls = stats_tree_adopt(tree, &rank_spread_class);
    struct stats_entry *spread = stats_tree_find_or_add(tree, top, cls, "");

    if (spread)
        spread->values[SPREAD_SLOWEST_RANK_TIME] = calls_unrecorded_time(top);
    return spread != NULL;
}
