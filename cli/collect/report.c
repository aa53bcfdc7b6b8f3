#include "cli/collect/report.h"

#include "base/escape.h"
#include "config/quantity.h"
#include "transport/decode.h"
#include "transport/digest.h"

static void add_totals(struct report *report, enum scope scope, const struct stats_entry *top)
{
    if (!top)
        return;

    STATS_EACH_BELOW (entry, top) {
        for (uint32_t i = 0; i < entry->cls->count; i++) {
            if (!entry->values[i] || entry->cls->counters[i].merge != STATS_SUM)
                continue;

            int series = series_number(scope, entry->cls, i);
            union id_value *sum =
                series < 0 ? NULL : id_table_place(&report->totals, (uint64_t)series);

            if (sum)
                sum->number += entry->values[i];
            else
                report->refused_totals++;
        }
    }
}

/* Roots of both formats are named HOST:PID. */
static bool read_process(struct report *report, const char *name)
{
    const char *colon = strrchr(name, ':');

    if (!colon || colon - name > LONGEST_HOST)
        return false;

    *(char *)mempcpy(report->host, name, (size_t)(colon - name)) = '\0';
    return quantity_whole(span_of(colon + 1), INT32_MAX, &report->pid);
}

static bool read_job(struct report *report, const char *name)
{
    report->job.size = 0;
    escape_line(&report->job, name);
    return *buffer_text(&report->job) && report->job.size <= LONGEST_ESCAPED_JOB;
}

/* Two texts may be escaped alike, and must then be one label set. */
static const char *label_of(struct report *report, const char *text)
{
    char cut[LIVE_LONGEST_MOUNT + 1];

    *(char *)mempcpy(cut, text, strnlen(text, LIVE_LONGEST_MOUNT)) = '\0';
    report->scratch.size = 0;
    escape_line(&report->scratch, cut);

    const char *label = arena_copy_string(&report->tree.memory, buffer_text(&report->scratch));

    return label && *label ? label : LIVE_UNKNOWN;
}

/* NULL if there are too many. */
static struct report_mount *mount_named(struct report *report, const char *name)
{
    BUFFER_EACH (struct report_mount, mount, &report->mounts)
        if (strcmp(mount->name, name) == 0)
            return mount;

    size_t count = BUFFER_COUNT(struct report_mount, &report->mounts);

    if (count > LIVE_MOST_MOUNTS)
        return NULL;

    buffer_add(&report->mounts, &(struct report_mount){.name = name}, sizeof(struct report_mount));
    return report->mounts.failed ? NULL : (struct report_mount *)report->mounts.bytes + count;
}

static void add_durations(uint64_t *values, const struct stats_entry *durations)
{
    uint64_t calls = 0;

    for (uint32_t i = 0; i <= OVER_10_S; i++) {
        calls = sum_or_most(calls, stats_entry_value(durations, &live_durations_class, i));
        values[i] = sum_or_most(values[i], calls);
    }
    values[TOOK_ABOUT] += stats_entry_value(durations, &live_durations_class, TOOK_ABOUT);
}

static void add_load(void *context, const struct live_load *load)
{
    struct report *report = context;
    struct report_mount *mount = mount_named(report, label_of(report, load->mount));

    report->refused_totals += !mount;
    for (uint32_t i = 0; mount && i < LIVE_LOAD_COUNTERS_COUNT; i++)
        mount->values[i] += load->values[i];
    if (!mount || !load->entry)
        return;

    STATS_EACH_CHILD (child, load->entry)
        for (enum live_kind kind = 0; kind < LIVE_KINDS; kind++)
            if (strcmp(child->name, live_kind_words[kind]) == 0)
                add_durations(&mount->values[durations_at(kind)], child);
}

static void read_loads(struct report *report, const struct stats_entry *sender)
{
    char app[LONGEST_JOB_LABEL + 1];

    live_read_labels(sender, &report->labels);
    live_name_app(app, sender->name);
    report->user = label_of(report, report->labels.texts[LABEL_USER]);
    report->app = label_of(report, app);
    report->escaped_host = label_of(report, report->host);
    report->stall_ns = stats_entry_value(sender, &live_sender_class, SENDER_STALL);
    live_each_load(sender, add_load, report);
}

static bool read_digest(struct report *report, const struct stats_tree *tree)
{
    const struct stats_entry *sender = digest_sender(tree);

    if (!sender || !read_job(report, sender->parent->parent->name))
        return false;

    report->start_ns = stats_entry_value(sender, &live_sender_class, SENDER_START);
    report->interval_ns = stats_entry_value(sender, &live_sender_class, SENDER_INTERVAL);
    report->is_last = stats_entry_value(sender, &live_sender_class, SENDER_STATE) == LIVE_FINISHED;
    report->rank = (int64_t)stats_entry_value(sender, &live_sender_class, SENDER_RANK);
    add_totals(report, SCOPE_TOTALS, stats_entry_child(sender, &live_totals_class));
    add_totals(report, SCOPE_SYSTEM, stats_entry_child(sender, &system_class));
    read_loads(report, sender);
    return report->start_ns != 0;
}

static unsigned read_tree(struct report *report, struct stats_tree *tree)
{
    struct cursor in = cursor_over(report->bytes, report->size);
    const char *cause;
    ucs_status_t status = report->format == FORMAT_UCX ? ucx_decode(&in, tree, &cause)
                                                       : binary_decode(&in, tree, &cause);

    if (status == UCS_ERR_EXCEEDS_LIMIT ||
        (status == UCS_OK && dump_is_deeper_than(tree->root, DEEPEST_REPORT)))
        return REFUSED_DEEP;
    if (status != UCS_OK || in.left > 0 || !read_process(report, tree->root->name))
        return REFUSED_CORRUPT;
    if (report->format == FORMAT_OURS)
        return read_digest(report, tree) ? ACCEPTED : REFUSED_CORRUPT;

    add_totals(report, SCOPE_UCX, tree->root);
    return read_job(report, tree->root->name) ? ACCEPTED : REFUSED_CORRUPT;
}

unsigned report_read(struct report *report, const struct fragment *last, const char *whole)
{
    stats_tree_free(&report->tree);
    report->mounts.size = 0;
    id_table_clear(&report->totals);
    *report = (struct report){.format = last->encoding == ENCODING_UCX ? FORMAT_UCX : FORMAT_OURS,
                              .serial = last->serial,
                              .bytes = whole,
                              .size = last->total,
                              .job = report->job,
                              .rank = -1,
                              .totals = report->totals,
                              .mounts = report->mounts,
                              .scratch = report->scratch};
    return read_tree(report, &report->tree);
}

void report_free(struct report *report)
{
    stats_tree_free(&report->tree);
    buffer_free(&report->scratch);
    buffer_free(&report->mounts);
    buffer_free(&report->job);
    id_table_free(&report->totals);
}
