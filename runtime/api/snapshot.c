/* The calls on the tree as a whole: turning it on, dumping it, its epochs and phases, and walking
 * it. */
#include "base/buffer.h"
#include "runtime/api/class.h"
#include "runtime/dumps.h"
#include "runtime/epoch.h"
#include "runtime/phase.h"
#include "runtime/runtime.h"
#include "stats/view.h"

struct walk {
    iotree_visitor_t *visitor;
    void *argument;
    const struct stats_class *cls; /* whose counters are in `counters` */
    struct buffer counters;
    struct buffer values;
};

iotree_status_t api_enable(void)
{
    return runtime_enable() ? IOTREE_OK : IOTREE_ERR_DISABLED;
}

int api_is_enabled(void)
{
    return runtime_start();
}

iotree_status_t api_dump(void)
{
    return runtime_start() ? (iotree_status_t)dumps_make() : IOTREE_OK;
}

/* False if nothing is counted. */
static bool settle(void (*hook)(void))
{
    if (!runtime_is_counting() && !runtime_start())
        return false;

    hook();
    return true;
}

iotree_status_t api_epoch_begin(const char *name)
{
    return settle(runtime_hook_settle) ? (iotree_status_t)epoch_begin(name ? name : "") : IOTREE_OK;
}

iotree_status_t api_epoch_end(void)
{
    return settle(runtime_hook_settle) ? (iotree_status_t)epoch_end() : IOTREE_OK;
}

iotree_status_t api_phase_begin(const char *name)
{
    return settle(runtime_hook_settle_quickly) ? (iotree_status_t)phase_begin(name) : IOTREE_OK;
}

iotree_status_t api_phase_end(void)
{
    return settle(runtime_hook_settle_quickly) ? (iotree_status_t)phase_end() : IOTREE_OK;
}

static bool translate(struct walk *walk, const struct stats_entry *entry)
{
    const struct stats_class *cls = entry->cls;
    iotree_counter_t *counters =
        (void *)buffer_reserve(&walk->counters, cls->count * sizeof *counters);
    uint64_t *values = (void *)buffer_reserve(&walk->values, cls->count * sizeof *values);

    if (!counters || !values)
        return false;

    for (uint32_t i = 0; i < cls->count; i++) {
        if (cls != walk->cls)
            counters[i] = class_public_counter(&cls->counters[i]);
        values[i] = stats_shown(&cls->counters[i], entry->values[i]);
    }
    walk->cls = cls;
    return true;
}

/* False ends the walk. */
static bool visit(struct walk *walk, const struct stats_entry *entry, unsigned depth)
{
    if (!translate(walk, entry))
        return false;

    const iotree_entry_t shown = {.class_name = entry->cls->name,
                                  .name = entry->name,
                                  .depth = depth,
                                  .freed = entry->freed,
                                  .count = entry->cls->count,
                                  .counters = (const void *)walk->counters.bytes,
                                  .values = (const void *)walk->values.bytes};

    if (walk->visitor(&shown, walk->argument))
        return false;

    STATS_EACH_CHILD (child, entry)
        if (!visit(walk, child, depth + 1))
            return false;
    return true;
}

iotree_status_t api_walk(iotree_visitor_t *visitor, void *argument)
{
    if (!visitor)
        return IOTREE_ERR_INVALID;
    if (!runtime_start())
        return IOTREE_OK;

    struct walk walk = {.visitor = visitor, .argument = argument};
    struct spool_view view = spool_view_of_self();
    struct stats_tree tree = {0};
    bool whole = stats_snapshot(&view, &tree) == UCS_OK;

    phases_complete(&view, &tree);
    if (whole)
        visit(&walk, tree.root, 0);
    whole = whole && !tree.failed && !walk.counters.failed && !walk.values.failed;

    buffer_free(&walk.counters);
    buffer_free(&walk.values);
    stats_tree_free(&tree);
    return whole ? IOTREE_OK : IOTREE_ERR_NO_MEMORY;
}
