#include "stats/schema/roles.h"

#include <string.h>

static const uint8_t wider_roles[TOTALLED_ROLES] = {
    [ROLE_COLLECTIVE_READS] = ROLE_READ_CALLS, [ROLE_COLLECTIVE_WRITES] = ROLE_WRITE_CALLS,
    [ROLE_SEEKS] = ROLE_OTHER_CALLS,           [ROLE_STATS] = ROLE_OTHER_CALLS,
    [ROLE_SYNCS] = ROLE_OTHER_CALLS,           [ROLE_MAPS] = ROLE_OTHER_CALLS,
    [ROLE_RENAMES] = ROLE_OTHER_CALLS,
};

static bool is_totalled(const struct stats_counter *counter)
{
    return counter->role != ROLE_NONE && counter->role < TOTALLED_ROLES;
}

struct role_columns role_columns_of(const struct stats_class *cls)
{
    struct role_columns columns = {.cls = cls};

    memset(columns.of, -1, sizeof columns.of);
    for (uint32_t i = cls->count; i-- > 0;)
        columns.of[cls->counters[i].role] = (int16_t)i;
    return columns;
}

void roles_add(uint64_t *totals, const struct stats_counter *counter, uint64_t value)
{
    if (!is_totalled(counter))
        return;

    if (counter->merge == STATS_SUM)
        totals[counter->role] += value;
    else if (value > totals[counter->role])
        totals[counter->role] = value;

    if (wider_roles[counter->role])
        totals[wider_roles[counter->role]] += value;
}

void roles_add_row(uint64_t *totals, const struct stats_class *cls, const uint64_t *row)
{
    for (uint32_t i = 0; i < cls->count; i++)
        if (row[i])
            roles_add(totals, &cls->counters[i], row[i]);
}

void roles_add_totals(uint64_t *totals, const uint64_t *more)
{
    for (enum role role = 0; role < ROLE_LAST_BYTE_READ; role++)
        totals[role] += more[role];
    for (enum role role = ROLE_LAST_BYTE_READ; role < TOTALLED_ROLES; role++)
        totals[role] = more[role] > totals[role] ? more[role] : totals[role];
}

void roles_add_entry(uint64_t *totals, const struct stats_class *cls,
                     const struct stats_entry *entry)
{
    for (uint32_t i = 0; i < cls->count; i++)
        if (is_totalled(&cls->counters[i]))
            roles_add(totals, &cls->counters[i], stats_entry_value(entry, cls, i));
}

void roles_fill_row(const uint64_t *totals, const struct stats_class *cls, uint64_t *row)
{
    for (uint32_t i = 0; i < cls->count; i++)
        if (is_totalled(&cls->counters[i]))
            row[i] = totals[cls->counters[i].role];
}
