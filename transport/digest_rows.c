#include "transport/digest_rows.h"

#include "stats/missing.h"

/* About what these take when they are encoded, beside their names. */
enum { ENTRY_BYTES = 4, VALUE_BYTES = 3, COUNTER_BYTES = 6 };

/* How many nodes the search for a program's own may meet. */
enum { OWN_SEARCH = 256, DEEPEST_OWN = 16 };

static const char *copy_text(struct draft *draft, const char *text)
{
    const char *copy = arena_copy_text(&draft->tree->memory, text, strlen(text));

    draft->failed |= !copy;
    return copy ? copy : "";
}

/* Without help, and if there is a `row`, with only the counters that it has values for. */
static const struct stats_class *terse_class(struct draft *draft, const struct stats_class *cls,
                                             const uint64_t *row)
{
    struct stats_class *terse =
        arena_allocate(&draft->tree->memory, sizeof *terse + cls->count * sizeof *cls->counters);

    draft->failed |= !terse;
    if (!terse)
        return NULL;

    struct stats_counter *counters = (struct stats_counter *)(terse + 1);

    *terse = (struct stats_class){.name = copy_text(draft, cls->name),
                                  .help = "",
                                  .counters = counters,
                                  .flags = cls->flags & (STATS_NAMED_BY_TEXT | STATS_FOREIGN)};
    for (uint32_t i = 0; i < cls->count; i++) {
        const struct stats_counter *counter = &cls->counters[i];

        if (!row || row[i])
            counters[terse->count++] =
                (struct stats_counter){copy_text(draft, counter->name), "", counter->unit,
                                       counter->merge, .part = STATS_DERIVED};
    }
    return terse;
}

static struct stats_entry *add_entry(struct draft *draft, struct stats_entry *parent,
                                     const struct stats_class *cls, const char *name, size_t length)
{
    struct stats_entry *entry =
        draft->failed ? NULL : stats_tree_add(draft->tree, parent, cls, name, length);

    draft->failed |= !entry;
    return entry;
}

struct stats_entry *draft_add(struct draft *draft, struct stats_entry *parent,
                              const struct stats_class *cls, const char *name, size_t length)
{
    return add_entry(draft, parent, terse_class(draft, cls, NULL), name, length);
}

static struct stats_entry *section(struct draft *draft, const struct stats_class *cls,
                                   const char *name)
{
    STATS_EACH_CHILD (child, draft->sender)
        if (stats_entry_is(child, cls) && strcmp(child->name, name) == 0)
            return child;
    return draft_add(draft, draft->sender, cls, name, strlen(name));
}

static void add_sums(struct draft *draft, const struct stats_class *heading,
                     const struct stats_class *cls, const uint64_t *row)
{
    const struct stats_class *terse = terse_class(draft, cls, row);
    struct stats_entry *entry =
        terse && terse->count ? add_entry(draft, section(draft, heading, ""), terse, "", 0) : NULL;

    for (uint32_t i = 0, kept = 0; entry && i < cls->count; i++)
        if (row[i])
            entry->values[kept++] = row[i];
}

/* Into the class's `spare`. */
static void sum_system_files(const struct digest *digest, struct peek_class *known)
{
    const struct stats_node *node = peek_node(&digest->peek, digest->system);
    spool_ref ref = node ? FOLLOW(node->first_child) : 0;

    memset(known->spare, 0, known->cls->count * sizeof *known->spare);
    for (size_t i = 0; i < PEEK_LONGEST_LIST && (node = peek_node(&digest->peek, ref)); i++) {
        if (node->cls == known->ref && !(LOAD(node->flags) & NODE_UNSUMMED))
            peek_merge(&digest->peek, node, known->cls, NULL, 0, known->spare);
        ref = FOLLOW(node->next);
    }
}

/* The totals are read first, so a call that falls in between makes the difference too low and
 * never too high. `kept` then holds it at its earlier value. */
static void add_class_totals(struct draft *draft, struct peek_class *known)
{
    const struct stats_class *cls = known->cls;

    peek_totals(&draft->digest->peek, known);
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    sum_system_files(draft->digest, known);

    for (uint32_t i = 0; i < cls->count; i++) {
        uint64_t system = known->row[i] ? known->spare[i] : 0;
        uint64_t rest = known->row[i] > system ? known->row[i] - system : 0;

        if ((cls->flags & STATS_IN_TICKS) && cls->counters[i].unit == STATS_DURATION) {
            system = clock_ticks_to_ns(system, draft->ns_per_tick);
            rest = clock_ticks_to_ns(rest, draft->ns_per_tick);
        }
        known->spare[i] = system;
        if (rest > known->kept[i] || (cls->flags & STATS_FOREIGN))
            known->kept[i] = rest;
    }

    add_sums(draft, &live_totals_class, cls, known->kept);
    add_sums(draft, &system_class, cls, known->spare);
}

void draft_add_totals(struct draft *draft)
{
    const struct peek *peek = &draft->digest->peek;
    uint64_t *missed =
        arena_allocate(&draft->tree->memory, MISSING_COUNTERS_COUNT * sizeof *missed);

    draft->failed |= !missed;
    if (!missed)
        return;

    missed[MISSING_CALLS] = LOAD(((const struct spool_header *)peek->view.base)->missed_calls);
    section(draft, &live_totals_class, "");
    for (struct peek_class *known = peek->classes; known; known = known->next)
        if (!(known->cls->flags & STATS_NO_TOTALS))
            add_class_totals(draft, known);
    add_sums(draft, &live_totals_class, &stats_missing_class, missed);
}

static bool spend(size_t *budget, size_t bytes)
{
    if (bytes > *budget)
        return false;

    *budget -= bytes;
    return true;
}

/* A name that is too long for what is left must not keep the others out. */
void draft_add_files(struct draft *draft, size_t budget)
{
    const struct stats_class *cls = terse_class(draft, &live_file_class, NULL);
    const struct digest *digest = draft->digest;
    struct busy_file file;

    for (size_t place = 0; busy_files_get(&digest->busy, &digest->peek, place, &file); place++) {
        size_t length = file.node->name_length;

        if (!spend(&budget, length + ENTRY_BYTES + COUNT_OF(file.row) * VALUE_BYTES))
            continue;

        struct stats_entry *layer = section(draft, &live_layer_class, file.layer);
        struct stats_entry *entry = add_entry(draft, layer, cls, file.node->name, length);

        if (entry)
            memcpy(entry->values, file.row, sizeof file.row);
    }
}

struct own_search {
    size_t budget;
    size_t steps;
    size_t class_count;
    const struct stats_class *classes[OWN_SEARCH][2]; /* the spool's, and the digest's */
};

static const struct stats_class *own_class(struct draft *draft, struct own_search *search,
                                           const struct stats_class *cls)
{
    size_t bytes = strlen(cls->name) + ENTRY_BYTES;

    for (size_t i = 0; i < search->class_count; i++)
        if (search->classes[i][0] == cls)
            return search->classes[i][1];

    for (uint32_t i = 0; i < cls->count; i++)
        bytes += strlen(cls->counters[i].name) + COUNTER_BYTES;
    if (!spend(&search->budget, bytes))
        return NULL;

    search->classes[search->class_count][0] = cls;
    return search->classes[search->class_count++][1] = terse_class(draft, cls, NULL);
}

static void add_own_children(struct draft *draft, struct own_search *search,
                             const struct stats_node *node, struct stats_entry *parent,
                             unsigned depth)
{
    const struct peek *peek = &draft->digest->peek;

    for (node = peek_node(peek, FOLLOW(node->first_child)); node && search->steps++ < OWN_SEARCH;
         node = peek_node(peek, FOLLOW(node->next))) {
        const struct peek_class *known = peek_class_of(peek, node);
        size_t length = node->name_length;

        if (!known || !(known->cls->flags & STATS_FOREIGN) || (LOAD(node->flags) & NODE_FREED))
            continue;

        const struct stats_class *cls = own_class(draft, search, known->cls);

        if (!cls ||
            !spend(&search->budget, length + ENTRY_BYTES + (size_t)cls->count * VALUE_BYTES))
            continue;

        struct stats_entry *above = parent ? parent : section(draft, &live_own_class, "");
        struct stats_entry *entry = add_entry(draft, above, cls, node->name, length);

        if (!entry)
            return;
        peek_merge(peek, node, known->cls, NULL, 0, entry->values);
        if (depth < DEEPEST_OWN)
            add_own_children(draft, search, node, entry, depth + 1);
    }
}

void draft_add_own_nodes(struct draft *draft, const struct stats_node *root, size_t budget)
{
    /* Not on the stack, which may be a signal handler's. */
    struct own_search *search = arena_allocate(&draft->tree->memory, sizeof *search);

    draft->failed |= !search;
    if (search) {
        search->budget = budget;
        add_own_children(draft, search, root, NULL, 1);
    }
}
