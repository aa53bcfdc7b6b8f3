/* A census as the tree that stats/schema/live.h describes. */
#include "base/clock.h"
#include "cli/collect/census.h"
#include "transport/decode.h"
#include "transport/digest.h"

#include <stdlib.h>

static void copy_children(struct stats_tree *tree, struct stats_entry *into,
                          const struct stats_entry *from)
{
    STATS_EACH_CHILD (child, from)
        stats_tree_copy_branch(tree, into, child);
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
    const struct series *first = ((const struct total *)a)->series;
    const struct series *second = ((const struct total *)b)->series;
    int order = by_class(first, second);

    return order ? order : strcmp(first->counter_name, second->counter_name);
}

static void add_class_totals(struct stats_tree *tree, struct stats_entry *heading,
                             const struct total *sums, uint32_t count)
{
    const struct series *first = sums->series;
    struct stats_counter *counters = calloc(count, sizeof *counters);
    const struct stats_class cls = {.name = first->class_name,
                                    .help = "",
                                    .counters = counters,
                                    .count = count,
                                    .flags = first->is_foreign ? STATS_FOREIGN : 0};

    for (uint32_t i = 0; counters && i < count; i++)
        counters[i] =
            (struct stats_counter){sums[i].series->counter_name, "", .unit = sums[i].series->unit};

    tree->failed |= !counters;

    struct stats_entry *entry =
        stats_tree_add(tree, heading, counters ? stats_tree_adopt(tree, &cls) : NULL, "");

    for (uint32_t i = 0; entry && i < count; i++)
        entry->values[i] = sums[i].value;
    free(counters);
}

static void add_job_totals(struct stats_tree *tree, struct stats_entry *job, struct total *totals,
                           size_t count)
{
    static const struct stats_class *const headings[SCOPES] = {
        [SCOPE_TOTALS] = &live_totals_class,
        [SCOPE_SYSTEM] = &system_class,
        [SCOPE_UCX] = &live_ucx_class,
    };
    struct stats_entry *heading = NULL;

    qsort(totals, count, sizeof *totals, by_series);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        const struct series *series = totals[first].series;

        while (end < count && by_class(series, totals[end].series) == 0)
            end++;
        if (!heading || heading->cls != headings[series->scope])
            heading = stats_tree_add(tree, job, headings[series->scope], "");
        add_class_totals(tree, heading, &totals[first], end - first);
    }
}

/* It was read once when it came, so only memory can be lacking. */
static bool decode(struct stats_tree *tree, const struct snapshot *snapshot,
                   struct stats_tree *decoded)
{
    if (!snapshot)
        return false;

    struct cursor in = cursor_over(snapshot->bytes, snapshot->size);
    const char *cause;

    tree->failed |= dump_decode(&in, decoded, &cause) != UCS_OK;
    return !tree->failed;
}

static void add_sender(struct stats_tree *tree, struct stats_entry *host,
                       const struct sender_facts *facts)
{
    struct stats_tree digest = {0};
    struct stats_tree ucx = {0};
    const struct stats_entry *said =
        decode(tree, facts->snapshots[FORMAT_OURS], &digest) ? digest_sender(&digest) : NULL;
    const uint64_t row[SENDER_COUNTERS_COUNT] = {
        [SENDER_STATE] = facts->state,
        [SENDER_PID] = facts->pid,
        [SENDER_RANK] = (uint64_t)facts->rank,
        [SENDER_START] = facts->start_ns,
        [SENDER_TIME] = said ? digest.unix_ns : facts->heard_unix_ns,
        [SENDER_HEARD] = facts->heard_unix_ns,
        [SENDER_INTERVAL] = stats_entry_value(said, &live_sender_class, SENDER_INTERVAL),
        [SENDER_STALL] = stats_entry_value(said, &live_sender_class, SENDER_STALL),
    };
    struct stats_entry *sender =
        stats_tree_add_row(tree, host, &live_sender_class, said ? said->name : "", row);

    if (said)
        copy_children(tree, sender, said);
    if (decode(tree, facts->snapshots[FORMAT_UCX], &ucx))
        copy_children(tree, stats_tree_add(tree, sender, &live_ucx_class, ""), ucx.root);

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
        return COMPARE(first->rank, second->rank);
    return COMPARE(first->start_ns, second->start_ns);
}

static void add_loads(struct stats_tree *tree, struct stats_entry *job,
                      const struct tally_list *loads)
{
    struct stats_entry *heading =
        loads->count ? stats_tree_add(tree, job, &live_mounts_class, "") : NULL;

    for (size_t i = 0; i < loads->count; i++)
        stats_tree_add_row(tree, heading, &live_load_class, loads->items[i].labels[0],
                           loads->items[i].values);
}

struct stats_entry *live_tree_add_job(struct stats_tree *tree, struct census_job *job)
{
    struct stats_entry *entry =
        stats_tree_add_row(tree, tree->root, &live_job_class, job->name, job->row);
    struct stats_entry *host = NULL;

    add_job_totals(tree, entry, job->totals, job->total_count);
    live_add_labels(tree, entry, &job->labels);
    add_loads(tree, entry, &job->loads);
    if (job->sender_count > 0)
        qsort(job->senders, job->sender_count, sizeof *job->senders, by_place);

    for (size_t i = 0; i < job->sender_count; i++) {
        if (!host || strcmp(host->name, job->senders[i].host) != 0)
            host = stats_tree_add(tree, entry, &live_host_class, job->senders[i].host);
        add_sender(tree, host, &job->senders[i]);
    }
    return entry;
}

void live_tree_write(struct census *census, const struct dump_form *form, struct buffer *out)
{
    struct stats_tree tree = {.unix_ns = clock_unix_ns()};
    struct stats_entry *root = stats_tree_root(&tree, "");

    stats_tree_add_row(&tree, root, &live_collector_class, "", census->counts);
    for (size_t i = 0; i < census->job_count; i++)
        live_tree_add_job(&tree, &census->jobs[i]);

    out->failed |= tree.failed || !dump_encode(&tree, form, out);
    stats_tree_free(&tree);
}
