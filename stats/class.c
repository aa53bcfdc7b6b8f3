#include "stats/class.h"

#include "stats/missing.h"

#include <string.h>

const struct stats_class stats_root_class = {.name = "", .help = ""};

STATS_DEFINE(stats_missing_class, MISSING_COUNTERS, "missing", 0, "what the counts leave out");

static bool counter_is_valid(const struct stats_class *cls, uint32_t index)
{
    const struct stats_counter *counter = &cls->counters[index];

    if (counter->unit >= STATS_UNITS || counter->merge >= STATS_MERGES)
        return false;
    if (index + stats_top4_length(counter) > cls->count)
        return false;
    return counter->link < cls->count && (uint32_t)counter->link + counter->span <= cls->count;
}

bool stats_class_is_valid(const struct stats_class *cls)
{
    if (cls->count > STATS_MOST_COUNTERS)
        return false;

    for (uint32_t i = 0; i < cls->count; i++)
        if (!counter_is_valid(cls, i))
            return false;
    return true;
}

static bool counters_equal(const struct stats_counter *a, const struct stats_counter *b)
{
    return a->unit == b->unit && a->merge == b->merge && a->link == b->link && a->span == b->span &&
           strcmp(a->name, b->name) == 0;
}

bool stats_class_equal(const struct stats_class *a, const struct stats_class *b)
{
    if (a == b)
        return true;
    if (a->count != b->count || ((a->flags ^ b->flags) & STATS_FOREIGN) ||
        strcmp(a->name, b->name) != 0)
        return false;

    for (uint32_t i = 0; i < a->count; i++)
        if (!counters_equal(&a->counters[i], &b->counters[i]))
            return false;
    return true;
}

int stats_class_find(const struct stats_class *cls, const char *counter)
{
    for (uint32_t i = 0; i < cls->count; i++)
        if (strcmp(cls->counters[i].name, counter) == 0)
            return (int)i;
    return -1;
}
