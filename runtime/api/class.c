#include "runtime/api/class.h"

#include "base/arena.h"
#include "runtime/runtime.h"
#include "stats/tree.h"

#include <string.h>

/* Guarded by the spool's lock. The tree has no nodes: it only owns the copies of the classes. */
static struct stats_tree copies;
static struct iotree_class *first;
static struct iotree_class *last;
static bool has_probes_classes;

iotree_counter_t class_public_counter(const struct stats_counter *counter)
{
    static const iotree_merge_t merges[STATS_MERGES] = {
        [STATS_SUM] = IOTREE_SUM,
        [STATS_MAX] = IOTREE_MAX,
        [STATS_MIN] = IOTREE_MIN,
        [STATS_MIN_NONZERO] = IOTREE_MIN,
        [STATS_ARG_MAX] = IOTREE_MAX,
        [STATS_ARG_MIN] = IOTREE_MIN,
        [STATS_TOP4] = IOTREE_COMPOUND,
        [STATS_FOLLOWS] = IOTREE_COMPOUND,
        [STATS_TOP4_TUPLES] = IOTREE_COMPOUND,
    };

    return (iotree_counter_t){
        .name = counter->name,
        .unit = counter->unit <= STATS_NUMBER ? (iotree_unit_t)counter->unit : IOTREE_OPAQUE,
        .merge = merges[counter->merge],
        .help = counter->help,
    };
}

static struct iotree_class *append(struct stats_kind *kind)
{
    const struct stats_class *declared = kind->cls;
    struct iotree_class *cls = arena_allocate(&copies.memory, sizeof *cls);
    uint32_t *counters = arena_allocate(&copies.memory, declared->count * sizeof *counters);
    iotree_total_t *totals = arena_allocate(&copies.memory, declared->count * sizeof *totals);

    if (!cls || !counters || !totals)
        return NULL;

    *cls = (struct iotree_class){.kind = kind, .total_counters = counters, .totals = totals};
    cls->first_total = last ? last->first_total + last->total_count : 0;
    for (uint32_t i = 0; i < declared->count; i++) {
        const struct stats_counter *counter = &declared->counters[i];

        if (counter->merge != STATS_SUM)
            continue;
        if (i < 64)
            cls->summed |= UINT64_C(1) << i;
        if (i == cls->leading_sums && i < UINT8_MAX)
            cls->leading_sums++;
        counters[cls->total_count] = i;
        totals[cls->total_count++] =
            (iotree_total_t){declared->name, class_public_counter(counter)};
    }

    PUBLISH(*(last ? &last->next : &first), cls);
    return last = cls;
}

static void add_probes_classes(void)
{
    struct stats_kind *kind;

    if (FOLLOW(has_probes_classes))
        return;

    spool_lock();
    for (size_t i = 0; !has_probes_classes && (kind = runtime_hook_kind(i)); i++)
        append(kind);
    PUBLISH(has_probes_classes, true);
    spool_unlock();
}

struct iotree_class *classes_first(void)
{
    if (!runtime_start())
        return NULL;

    add_probes_classes();
    return FOLLOW(first);
}

bool class_is_registered(const struct iotree_class *cls)
{
    const struct iotree_class *known = FOLLOW(first);

    while (known && known != cls)
        known = FOLLOW(known->next);
    return known != NULL;
}

static bool is_name(const char *text)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

    return text && *text && !text[strspn(text, allowed)];
}

static bool is_declarable(const iotree_counter_t *counter)
{
    if (!is_name(counter->name) || (unsigned)counter->merge > IOTREE_MIN)
        return false;
    if (counter->unit == IOTREE_LEVEL)
        return counter->merge == IOTREE_SUM;
    return (unsigned)counter->unit < IOTREE_LEVEL;
}

/* A tree serves as a set of names. */
static iotree_status_t check_names_differ(const iotree_counter_t *counters, size_t count)
{
    struct stats_tree names = {0};
    iotree_status_t status = stats_tree_root(&names, "") ? IOTREE_OK : IOTREE_ERR_NO_MEMORY;

    for (size_t i = 0; status == IOTREE_OK && i < count; i++) {
        if (!stats_tree_find_or_add(&names, names.root, &stats_root_class, counters[i].name))
            status = IOTREE_ERR_NO_MEMORY;
        else if (names.entries != i + 1)
            status = IOTREE_ERR_INVALID;
    }
    stats_tree_free(&names);
    return status;
}

static iotree_status_t check(const char *name, const iotree_counter_t *counters, size_t count)
{
    if (!is_name(name) || (count && !counters))
        return IOTREE_ERR_INVALID;
    if (count > STATS_MOST_COUNTERS)
        return IOTREE_ERR_LIMIT;

    for (size_t i = 0; i < count; i++)
        if (!is_declarable(&counters[i]))
            return IOTREE_ERR_INVALID;
    return check_names_differ(counters, count);
}

static void translate(const iotree_counter_t *counters, size_t count, struct stats_counter *into)
{
    static const uint8_t merges[] = {
        [IOTREE_SUM] = STATS_SUM, [IOTREE_MAX] = STATS_MAX, [IOTREE_MIN] = STATS_MIN};

    for (size_t i = 0; i < count; i++)
        into[i] = (struct stats_counter){.name = counters[i].name,
                                         .help = counters[i].help ? counters[i].help : "",
                                         .unit = (uint8_t)counters[i].unit,
                                         .merge = merges[counters[i].merge],
                                         .part = STATS_MAIN,
                                         .cell = (uint16_t)i};
}

/* The probes' classes take no name away: a program is to run the same with them and without. */
static iotree_status_t find_or_append(const struct stats_class *declared, iotree_class_t **cls)
{
    for (struct iotree_class *known = first; known; known = known->next) {
        const struct stats_class *held = known->kind->cls;

        if (!(held->flags & STATS_FOREIGN) || strcmp(held->name, declared->name) != 0)
            continue;
        if (!stats_class_equal(held, declared))
            return IOTREE_ERR_EXISTS;

        *cls = known;
        return IOTREE_OK;
    }

    struct stats_kind *kind = arena_allocate(&copies.memory, sizeof *kind);

    copies.failed = false; /* there may be memory again */
    if (kind && (kind->cls = stats_tree_adopt(&copies, declared)))
        *cls = append(kind);
    return *cls ? IOTREE_OK : IOTREE_ERR_NO_MEMORY;
}

iotree_status_t api_class_register(iotree_class_t **cls, const char *name, const char *help,
                                   const iotree_counter_t *counters, size_t count)
{
    if (!cls)
        return IOTREE_ERR_INVALID;

    iotree_status_t status = check(name, counters, count);

    *cls = NULL;
    if (status != IOTREE_OK)
        return status;

    /* It is kept while statistics are off too, since iotree_enable may come later. */
    runtime_start();
    if (!spool_prepare())
        return IOTREE_ERR_NO_MEMORY;

    struct arena memory = {0};
    struct stats_counter *translated = arena_allocate(&memory, count * sizeof *translated);
    const struct stats_class declared = {.name = name,
                                         .help = help ? help : "",
                                         .counters = translated,
                                         .count = (uint32_t)count,
                                         .flags = STATS_FOREIGN,
                                         .part_cells = {[STATS_MAIN] = (uint32_t)count}};

    if (!translated)
        return IOTREE_ERR_NO_MEMORY;

    translate(counters, count, translated);
    add_probes_classes();
    spool_lock();
    status = find_or_append(&declared, cls);
    spool_unlock();

    arena_free(&memory);
    return status;
}
