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
    struct stats_tree tree = {0};

    id_table_clear(&report->totals);
    *report = (struct report){.format = last->encoding == ENCODING_UCX ? FORMAT_UCX : FORMAT_OURS,
                              .serial = last->serial,
                              .bytes = whole,
                              .size = last->total,
                              .job = report->job,
                              .rank = -1,
                              .totals = report->totals};

    unsigned verdict = read_tree(report, &tree);

    stats_tree_free(&tree);
    return verdict;
}

void report_free(struct report *report)
{
    buffer_free(&report->job);
    id_table_free(&report->totals);
}
