#include "joblog/analysis/calls.h"

#include "base/affix.h"
#include "stats/histogram.h"
#include "stats/schema/process.h"

#include <stdlib.h>
#include <string.h>

/* The merged tree has this release's classes, whichever wrote the log:
 *
 *   (root)
 *     system
 *       directory, failure
 *     directory, failure
 *     latencies, latency
 */
struct stats_entry *merge_as(struct stats_tree *tree, struct stats_entry *parent,
                             const struct stats_class *cls, const char *name,
                             const struct stats_entry *from)
{
    struct stats_entry *into = parent ? stats_tree_find_or_add(tree, parent, cls, name) : NULL;
    uint64_t row[LATENCY_COUNTERS_COUNT];

    _Static_assert((int)DIRECTORY_COUNTERS_COUNT <= (int)LATENCY_COUNTERS_COUNT, "the longest");
    if (!into)
        return NULL;

    for (uint32_t i = 0; i < cls->count; i++)
        row[i] = stats_entry_value(from, cls, i);
    stats_merge(cls, into->values, row);
    return into;
}

static bool merge_children(struct stats_tree *tree, struct stats_entry *into,
                           const struct stats_class *cls, const struct stats_entry *from)
{
    STATS_EACH_CHILD (child, from)
        if (stats_entry_is(child, cls) && !merge_as(tree, into, cls, child->name, child))
            return false;
    return into != NULL;
}

bool calls_add_place(struct call_profile *calls, const struct stats_entry *place,
                     const struct path_filter *filter)
{
    struct stats_tree *tree = &calls->merged;
    bool is_system = stats_entry_is(place, &system_class);

    if (!stats_tree_root(tree, ""))
        return false;

    struct stats_entry *holder =
        is_system ? stats_tree_find_or_add(tree, tree->root, &system_class, "") : tree->root;

    STATS_EACH_CHILD (child, place) {
        const struct stats_class *inner = NULL;
        struct stats_entry *copy = NULL;

        if (stats_entry_is(child, &latencies_class)) {
            inner = &latency_class;
            copy = merge_as(tree, tree->root, &latencies_class, is_system ? "system" : place->name,
                            child);
        } else if (stats_entry_is(child, &directory_class) && filter_accepts(filter, child->name)) {
            inner = &failure_class;
            copy = merge_as(tree, holder, &directory_class, child->name, child);
        }
        if (inner && !merge_children(tree, copy, inner, child))
            return false;
    }
    return true;
}

double calls_share_of_one_rank(const struct stats_entry *place, int64_t ranks)
{
    if (stats_entry_child(place->parent, &process_class))
        return 1;

    const struct stats_entry *spread = stats_entry_child(place->parent, &rank_spread_class);
    uint64_t slowest = stats_entry_value(spread, &rank_spread_class, SPREAD_SLOWEST_RANK_TIME);
    uint64_t all = calls_unrecorded_time(place->parent);

    if (slowest > 0 && slowest <= all && !stats_entry_is(place, &system_class))
        return (double)slowest / (double)all;
    return ranks > 0 ? 1 / (double)ranks : 1;
}

static void add_cost(struct call_cost *sum, struct call_cost cost)
{
    sum->calls += cost.calls;
    sum->ns += cost.ns;
}

static void add_if_missing(struct directory_calls *directory, const char *what,
                           struct call_cost cost)
{
    const char *error = strchrnul(what, ' ');

    if (strcmp(error, " ENOENT") != 0 && strcmp(error, " ENOTDIR") != 0)
        return;

    for (enum call_kind kind = 0; kind < METADATA_KIND_COUNT; kind++) {
        const char *word = call_kind_words[kind];

        if (starts_with(what, word) && what + strlen(word) == error) {
            add_cost(&directory->missing, cost);
            add_cost(&directory->missing_by_kind[kind], cost);
        }
    }
}

static void list_directory(struct call_profile *calls, const struct stats_entry *entry)
{
    struct directory_calls directory = {
        .path = entry->name,
        .is_system = entry->parent->cls == &system_class,
        .listed_entries = entry->values[DIRECTORY_LISTED_ENTRIES],
        .unrecorded_ns = entry->values[DIRECTORY_UNRECORDED_TIME],
    };

    for (enum call_kind kind = 0; kind < METADATA_KIND_COUNT; kind++) {
        const uint64_t *pair = &entry->values[directory_calls_of(kind)];

        directory.kinds[kind] = (struct call_cost){pair[0], pair[1]};
        add_cost(&directory.total, directory.kinds[kind]);
        if (!directory.is_system)
            add_cost(&calls->kinds[kind], directory.kinds[kind]);
    }

    STATS_EACH_CHILD (child, entry) {
        struct call_cost cost = {child->values[FAILURE_CALLS], child->values[FAILURE_TIME]};

        if (cost.calls == 0)
            continue;
        add_if_missing(&directory, child->name, cost);
        buffer_add(&calls->failures,
                   &(struct failed_calls){directory.path, directory.is_system, child->name, cost},
                   sizeof(struct failed_calls));
    }

    if (directory.total.calls > 0 || directory.total.ns > 0)
        buffer_add(&calls->directories, &directory, sizeof directory);
}

/* A bin is wider than what it holds, so a quantile may come out past the slowest call. */
static uint64_t quantile(const uint64_t *row, double share)
{
    uint64_t ns = histogram_quantile(row, share);

    return MIN(ns, row[LATENCY_MAX]);
}

static void list_latency(struct call_profile *calls, const struct stats_entry *entry)
{
    struct call_latency latency = {
        .mount = entry->parent->name,
        .kind = entry->name,
        .median_ns = quantile(entry->values, 0.5),
        .p99_ns = quantile(entry->values, 0.99),
        .max_ns = entry->values[LATENCY_MAX],
        .bins = entry->values,
    };

    for (unsigned bin = 0; bin < HISTOGRAM_BINS; bin++)
        latency.calls += entry->values[bin];
    if (latency.calls == 1)
        latency.median_ns = latency.p99_ns = latency.max_ns;
    if (latency.calls > 0)
        buffer_add(&calls->latencies, &latency, sizeof latency);
}

static int by_directory_time(const void *a, const void *b)
{
    const struct directory_calls *x = a;
    const struct directory_calls *y = b;

    if (x->total.ns != y->total.ns)
        return x->total.ns > y->total.ns ? -1 : 1;
    return strcmp(x->path, y->path);
}

static int by_failure_time(const void *a, const void *b)
{
    const struct failed_calls *x = a;
    const struct failed_calls *y = b;

    if (x->cost.ns != y->cost.ns)
        return x->cost.ns > y->cost.ns ? -1 : 1;
    return strcmp(x->directory, y->directory);
}

bool calls_finish(struct call_profile *calls)
{
    struct stats_tree *tree = &calls->merged;

    if (!tree->root)
        return true;

    STATS_EACH_BELOW (entry, tree->root) {
        if (entry->cls == &directory_class)
            list_directory(calls, entry);
        if (entry->cls == &latency_class)
            list_latency(calls, entry);
    }

    BUFFER_SORT(struct directory_calls, &calls->directories, by_directory_time);
    BUFFER_SORT(struct failed_calls, &calls->failures, by_failure_time);
    return !calls->directories.failed && !calls->failures.failed && !calls->latencies.failed;
}

void calls_free(struct call_profile *calls)
{
    buffer_free(&calls->directories);
    buffer_free(&calls->failures);
    buffer_free(&calls->latencies);
    stats_tree_free(&calls->merged);
}
