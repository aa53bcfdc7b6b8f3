#include "stats/schema/stacks.h"

enum { OF_STACKS = STATS_ONLY_IN_LOGS | STATS_NAMED_BY_TEXT | STATS_NO_TOTALS };
enum { TIMED = OF_STACKS | STATS_IN_TICKS | STATS_BY_PERIOD };

STATS_DEFINE(stacks_class, STACKS_COUNTERS, "stacks", TIMED, "where the calls came from");
STATS_DEFINE(sample_class, SAMPLE_COUNTERS, "sample", TIMED, "calls that a stack was charged with");

const struct stats_class frame_class = {
    .name = "frame", .help = "a place in the program", .flags = OF_STACKS};

const char *sample_kind_word(unsigned kind)
{
    static const char *const more[SAMPLE_KINDS - CALL_KINDS] = {"seek", "library", "map"};

    return kind < CALL_KINDS ? call_kind_words[kind] : more[kind - CALL_KINDS];
}

void stacks_split_name(char *name, const char **fields, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        fields[i] = name ? strsep(&name, i + 1 < count ? "\n" : "") : "";
}
