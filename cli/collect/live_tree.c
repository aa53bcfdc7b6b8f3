/* A census as the tree that stats/schema/live.h describes. */
#include "base/clock.h"
#include "cli/collect/census.h"
#include "transport/digest.h"
#include "transport/json.h"

#include <stdlib.h>

/* Once memory runs out `failed` stays set, and nothing more is added. */
struct building {
    struct stats_tree tree;
    bool failed;
};

static struct stats_entry *add(struct building *building, struct stats_entry *parent,
                               const struct stats_class *cls, const char *name)
{
    struct stats_entry *entry =
        building->failed || !cls ? NULL
                                 : stats_tree_add(&building->tree, parent, cls, name, strlen(name));

    building->failed |= !entry;
    return entry;
}

static void add_row(struct building *building, struct stats_entry *entry, const uint64_t *row)
{
    if (!building->failed)
        memcpy(entry->values, row, entry->cls->count * sizeof *row);
}

static void copy_children(struct building *building, struct stats_entry *into,
                          const struct stats_entry *from)
{
    const struct stats_class *theirs = NULL;
    const struct stats_class *ours = NULL;

    STATS_EACH_CHILD (child, from) {
        if (child->cls != theirs)
            ours = stats_tree_adopt(&building->tree, theirs = child->cls);

        struct stats_entry *copy = add(building, into, ours, child->name);

        add_row(building, copy, child->values);
        copy_children(building, copy, child);
    }
}

static int by_class(const struct series *a, const struct series *b)
{
    if (a->scope != b->scope)
        return (int)a->scope - (int)b->scope;
    if (a->is_foreign != b->is_foreign)
        return a->is_foreign - b->is_foreign;
    return strcmp(a->class_name, b->class_name);
}

static int by_series(const void *a, const void *b)
{
    const struct series *first = series_at(((const struct sum *)a)->series);
    const struct series *second = series_at(((const struct sum *)b)->series);
    int order = by_class(first, second);

    return order ? order : strcmp(first->counter_name, second->counter_name);
}

static void add_class_totals(struct building *building, struct stats_entry *heading,
                             const struct sum *sums, uint32_t count)
{
    const struct series *first = series_at(sums->series);
    struct stats_counter *counters = calloc(count, sizeof *counters);
    const struct stats_class cls = {.name = first->class_name,
                                    .help = "",
                                    .counters = counters,
                                    .count = count,
                                    .flags = first->is_foreign ? STATS_FOREIGN : 0};

    for (uint32_t i = 0; counters && i < count; i++) {
        const struct series *series = series_at(sums[i].series);

        counters[i] =
            (struct stats_counter){.name = series->counter_name, .help = "", .unit = series->unit};
    }

    struct stats_entry *entry =
        add(building, heading, counters ? stats_tree_adopt(&building->tree, &cls) : NULL, "");

    for (uint32_t i = 0; entry && i < count; i++)
        entry->values[i] = sums[i].value;
    free(counters);
}

static void add_job_totals(struct building *building, struct stats_entry *job, struct sums *totals)
{
    static const struct stats_class *const headings[SCOPES] = {
        [SCOPE_TOTALS] = &live_totals_class,
        [SCOPE_SYSTEM] = &system_class,
        [SCOPE_UCX] = &live_ucx_class,
    };
    struct stats_entry *heading = NULL;

    qsort(totals->items, totals->count, sizeof *totals->items, by_series);
    for (uint32_t first = 0, end = 0; first < totals->count; first = end) {
        const struct series *series = series_at(totals->items[first].series);

        while (end < totals->count && by_class(series, series_at(totals->items[end].series)) == 0)
            end++;
        if (!heading || heading->cls != headings[series->scope])
            heading = add(building, job, headings[series->scope], "");
        add_class_totals(building, heading, &totals->items[first], end - first);
    }
}

/* It was read once when it came, so only memory can be lacking. */
static bool decode(struct building *building, const struct snapshot *snapshot,
                   struct stats_tree *tree)
{
    if (!snapshot)
        return false;

    struct cursor in = cursor_over(snapshot->bytes, snapshot->size);
    const char *cause;

    building->failed |= dump_decode(&in, tree, &cause) != UCS_OK;
    return !building->failed;
}

static void add_sender(struct building *building, struct stats_entry *host,
                       const struct sender_facts *facts)
{
    struct stats_tree digest = {0};
    struct stats_tree ucx = {0};
    const struct stats_entry *said =
        decode(building, facts->snapshots[FORMAT_OURS], &digest) ? digest_sender(&digest) : NULL;
    struct stats_entry *sender = add(building, host, &live_sender_class, said ? said->name : "");
    const uint64_t row[SENDER_COUNTERS_COUNT] = {
        [SENDER_STATE] = facts->state,
        [SENDER_PID] = facts->pid,
        [SENDER_RANK] = (uint64_t)facts->rank,
        [SENDER_START] = facts->start_ns,
        [SENDER_TIME] = said ? digest.unix_ns : facts->heard_unix_ns,
        [SENDER_HEARD] = facts->heard_unix_ns,
        [SENDER_INTERVAL] = stats_entry_value(said, &live_sender_class, SENDER_INTERVAL),
    };

    add_row(building, sender, row);
    if (said)
        copy_children(building, sender, said);
    if (decode(building, facts->snapshots[FORMAT_UCX], &ucx))
        copy_children(building, add(building, sender, &live_ucx_class, ""), ucx.root);

    stats_tree_free(&ucx);
    stats_tree_free(&digest);
}

static int by_place(const void *a, const void *b)
{
    const struct sender_facts *first = a;
    const struct sender_facts *second = b;
    int order = strcmp(first->host, second->host);

    if (order)
        return order;
    if (first->rank != second->rank)
        return first->rank < second->rank ? -1 : 1;
    return (first->start_ns > second->start_ns) - (first->start_ns < second->start_ns);
}

static void add_job(struct building *building, struct census_job *job)
{
    struct stats_entry *entry = add(building, building->tree.root, &live_job_class, job->name);
    struct stats_entry *host = NULL;

    add_row(building, entry, job->row);
    add_job_totals(building, entry, &job->totals);
    if (job->sender_count > 0)
        qsort(job->senders, job->sender_count, sizeof *job->senders, by_place);

    for (size_t i = 0; i < job->sender_count; i++) {
        if (!host || strcmp(host->name, job->senders[i].host) != 0)
            host = add(building, entry, &live_host_class, job->senders[i].host);
        add_sender(building, host, &job->senders[i]);
    }
}

void live_tree_write(struct census *census, unsigned levels, struct buffer *out)
{
    struct building building = {.tree = {.unix_ns = clock_unix_ns()}};
    struct stats_entry *root = add(&building, NULL, &stats_root_class, "");

    add_row(&building, add(&building, root, &live_collector_class, ""), census->counts);
    for (size_t i = 0; i < census->job_count; i++)
        add_job(&building, &census->jobs[i]);

    if (building.failed)
        out->failed = true;
    else
        json_encode(&building.tree, levels, out);
    stats_tree_free(&building.tree);
}
