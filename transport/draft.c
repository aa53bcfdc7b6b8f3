#include "transport/draft.h"

#include "stats/filter.h"

const struct stats_class *draft_terse_class(struct draft *draft, const struct stats_class *cls,
                                            const uint64_t *row)
{
    struct stats_class *terse =
        stats_tree_allocate(draft->tree, sizeof *terse + cls->count * sizeof *cls->counters);

    if (!terse)
        return NULL;

    struct stats_counter *counters = (struct stats_counter *)(terse + 1);

    *terse = (struct stats_class){.name = cls->name,
                                  .help = "",
                                  .counters = counters,
                                  .flags = cls->flags & (STATS_NAMED_BY_TEXT | STATS_FOREIGN)};
    for (uint32_t i = 0; i < cls->count; i++) {
        const struct stats_counter *counter = &cls->counters[i];

        if (!row || row[i])
            counters[terse->count++] = (struct stats_counter){
                counter->name, "", counter->unit, counter->merge, .part = STATS_DERIVED};
    }
    return terse;
}

struct stats_entry *draft_add(struct draft *draft, struct stats_entry *parent,
                              const struct stats_class *cls, const char *name, size_t length)
{
    const struct stats_class *terse = draft_terse_class(draft, cls, NULL);

    return terse ? stats_tree_add_span(draft->tree, parent, terse, name, length) : NULL;
}

struct stats_entry *draft_section(struct draft *draft, const struct stats_class *cls,
                                  const char *name)
{
    STATS_EACH_CHILD (child, draft->sender)
        if (stats_entry_is(child, cls) && strcmp(child->name, name) == 0)
            return child;
    return draft_add(draft, draft->sender, cls, name, strlen(name));
}

bool draft_selects(struct draft *draft, const struct stats_class *cls, uint32_t counter)
{
    return stats_filter_selects(&draft->wishes->filter, cls->name, cls->counters[counter].name,
                                &draft->scratch);
}

void draft_fill(struct stats_entry *entry, const uint64_t *is_kept, const uint64_t *row)
{
    for (uint32_t i = 0, kept = 0; entry && kept < entry->cls->count; i++)
        if (is_kept[i])
            entry->values[kept++] = row[i];
}
