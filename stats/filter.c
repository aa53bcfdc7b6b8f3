#include "stats/filter.h"

#include "config/glob.h"
#include "stats/class_notes.h"
#include "stats/missing.h"

/* A class with only its selected counters. */
struct narrowing {
    struct class_note note;
    struct stats_class *cls;
    uint32_t *sources;      /* for each of its counters, the index in the whole class */
    uint32_t kept_before[]; /* for each index in the whole class, and for its end */
};

struct filtering {
    const struct text_list *filter;
    struct stats_tree *filtered;
    struct class_notes narrowings;
    struct buffer scratch;
};

size_t stats_filter_last_match(const struct text_list *filter, const char *class_name,
                               const char *counter_name, struct buffer *scratch)
{
    for (size_t number = filter->count; number > 0; number--) {
        const char *pattern = filter->items[number - 1];
        const char *glob = pattern + stats_filter_negates(pattern);

        scratch->size = 0;
        if (glob_matches(glob, counter_name) ||
            (strchr(glob, '.') &&
             glob_matches(glob, BUFFER_JOIN(scratch, class_name, ".", counter_name))))
            return number;
    }
    return 0;
}

bool stats_filter_match_selects(const struct text_list *filter, size_t match)
{
    if (match)
        return !stats_filter_negates(filter->items[match - 1]);

    for (size_t i = 0; i < filter->count; i++)
        if (!stats_filter_negates(filter->items[i]))
            return false;
    return true;
}

bool stats_filter_selects(const struct text_list *filter, const char *class_name,
                          const char *counter_name, struct buffer *scratch)
{
    return stats_filter_match_selects(
        filter, stats_filter_last_match(filter, class_name, counter_name, scratch));
}

bool stats_filter_is_open(const struct text_list *filter)
{
    return filter->count == 0 || strcmp(filter->items[filter->count - 1], "*") == 0;
}

static uint32_t kept_among(const struct narrowing *narrowing, uint32_t first, uint32_t count)
{
    return narrowing->kept_before[first + count] - narrowing->kept_before[first];
}

/* An arg-max brings along those companions that are left. A top-4 table that isn't whole can't be
 * merged, so what is left of it follows nothing. */
static struct stats_counter relinked(const struct narrowing *narrowing, uint32_t index)
{
    struct stats_counter counter = narrowing->note.cls->counters[index];
    uint32_t linked = kept_among(narrowing, counter.link, counter.span);
    uint32_t table = stats_top4_length(&counter);

    counter.span = (uint8_t)linked;
    if (table) {
        linked =
            kept_among(narrowing, index, table) == table && kept_among(narrowing, counter.link, 1);
        counter.merge = linked ? counter.merge : STATS_FOLLOWS;
    }
    counter.link = linked ? (uint16_t)narrowing->kept_before[counter.link] : 0;
    return counter;
}

static uint32_t select_counters(struct filtering *filtering, struct narrowing *narrowing)
{
    const struct stats_class *cls = narrowing->note.cls;
    bool always = stats_class_equal(cls, &stats_missing_class);
    uint32_t kept = 0;

    for (uint32_t i = 0; i < cls->count; i++) {
        if (always || stats_filter_selects(filtering->filter, cls->name, cls->counters[i].name,
                                           &filtering->scratch))
            narrowing->sources[kept++] = i;
        narrowing->kept_before[i + 1] = kept;
    }
    return kept;
}

static struct narrowing *narrow(struct filtering *filtering, const struct stats_class *cls)
{
    struct arena *memory = &filtering->filtered->memory;
    struct narrowing *narrowing =
        class_notes_add(&filtering->narrowings, cls,
                        sizeof *narrowing + (2 * (size_t)cls->count + 1) * sizeof(uint32_t));

    if (!narrowing)
        return NULL;
    narrowing->sources = narrowing->kept_before + cls->count + 1;

    uint32_t kept = select_counters(filtering, narrowing);
    struct stats_counter *counters = arena_allocate(memory, kept * sizeof *counters);

    narrowing->cls = arena_allocate(memory, sizeof *narrowing->cls);
    if (!counters || !narrowing->cls || filtering->scratch.failed)
        return NULL;

    for (uint32_t i = 0; i < kept; i++)
        counters[i] = relinked(narrowing, narrowing->sources[i]);
    *narrowing->cls = *cls;
    narrowing->cls->counters = counters;
    narrowing->cls->count = kept;
    return narrowing;
}

static bool copy_branch(struct filtering *filtering, struct stats_entry *parent,
                        const struct stats_entry *entry)
{
    const struct narrowing *narrowing = class_notes_find(&filtering->narrowings, entry->cls);

    if (!narrowing)
        narrowing = narrow(filtering, entry->cls);

    struct stats_entry *copy =
        narrowing ? stats_tree_add(filtering->filtered, parent, narrowing->cls, "") : NULL;
    if (!copy)
        return false;

    copy->name = entry->name;
    copy->freed = entry->freed;
    copy->members = entry->members;
    for (uint32_t i = 0; i < narrowing->cls->count; i++)
        copy->values[i] = entry->values[narrowing->sources[i]];

    STATS_EACH_CHILD (child, entry)
        if (!copy_branch(filtering, copy, child))
            return false;
    return true;
}

ucs_status_t stats_filter(const struct stats_tree *from, const struct text_list *filter,
                          struct stats_tree *filtered)
{
    struct filtering filtering = {.filter = filter, .filtered = filtered};
    bool copied = copy_branch(&filtering, NULL, from->root);

    filtered->unix_ns = from->unix_ns;
    arena_free(&filtering.narrowings.memory);
    buffer_free(&filtering.scratch);
    return copied ? UCS_OK : UCS_ERR_NO_MEMORY;
}
