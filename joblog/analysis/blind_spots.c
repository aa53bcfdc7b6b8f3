#include "joblog/analysis/blind_spots.h"

#include <string.h>

static void add_name(struct blind_tally *tally, const char *name)
{
    for (size_t i = 0; i < tally->name_count; i++)
        if (strncmp(tally->names[i], name, BLIND_NAME_ROOM - 1) == 0)
            return;

    if (tally->name_count == BLIND_NAMES_KEPT)
        tally->has_more_names = true;
    else
        memcpy(tally->names[tally->name_count++], name, strnlen(name, BLIND_NAME_ROOM - 1));
}

void blind_spots_add(struct blind_tally tallies[BLIND_SPOT_COUNTERS_COUNT],
                     const struct stats_entry *entry)
{
    if (!stats_entry_is(entry, &blind_spot_class))
        return;

    for (uint32_t counter = 0; counter < BLIND_SPOT_COUNTERS_COUNT; counter++) {
        uint64_t times = stats_entry_value(entry, &blind_spot_class, counter);

        tallies[counter].times += times;
        if (times > 0)
            add_name(&tallies[counter], entry->name);
    }
}
