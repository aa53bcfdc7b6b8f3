/* A census in Prometheus's text format. */
#include "cli/collect/exposition.h"
#include "cli/output.h"

#include <ctype.h>
#include <stdlib.h>

static void add_labels(struct buffer *out, const char *metric, const char *job, const char *labels)
{
    buffer_add_text(out, metric);
    buffer_add_text(out, "{job_id=");
    metric_add_label_value(out, job);
    buffer_add_text(out, labels);
    buffer_add_char(out, '}');
}

/* Snapshots carry no help. */
static const char *help_of(const struct series *series)
{
    if (series->is_foreign)
        return series->scope == SCOPE_UCX ? "a counter of UCX's" : "a counter of the program's own";

    const struct stats_class *cls = live_class_named(series->class_name);
    int index = cls ? stats_class_find(cls, series->counter_name) : -1;

    return index < 0 ? "the job log's counter of this name" : cls->counters[index].help;
}

static int by_metric(const void *a, const void *b)
{
    const struct total *first = a;
    const struct total *second = b;
    int order =
        first->series == second->series ? 0 : strcmp(first->series->metric, second->series->metric);

    if (!order)
        order = strcmp(first->job, second->job);
    return order ? order : strcmp(first->series->labels, second->series->labels);
}

/* A job that only UCX has told of gets no zeros, for nobody counts its files. */
static void list_totals(struct buffer *list, const struct census_job *job, bool as_zeros)
{
    uint32_t standing = series_standing_count();
    bool is_listed[standing + 1];
    bool is_probed = job->total_count == 0;

    memset(is_listed, false, sizeof is_listed);
    for (size_t i = 0; i < job->total_count; i++) {
        struct total total = job->totals[i];

        total.value = as_zeros ? 0 : total.value;
        buffer_add(list, &total, sizeof total);
        is_listed[MIN(job->totals[i].series - series_at(0), standing)] = true;
        is_probed |= job->totals[i].series->scope != SCOPE_UCX;
    }

    for (uint32_t i = 0; is_probed && i < standing; i++)
        if (!is_listed[i])
            buffer_add(list, &(struct total){series_at(i), job->name, 0}, sizeof(struct total));
}

static void add_totals(const struct census *census, uint64_t zeros_after_ns, struct buffer *out)
{
    struct buffer list = {0};

    for (const struct census_job *job = census->jobs; job < census->jobs + census->job_count; job++)
        list_totals(&list, job, job->born_ns > zeros_after_ns);

    struct total *samples = (struct total *)list.bytes;
    size_t count = list.size / sizeof *samples;

    if (count > 0)
        qsort(samples, count, sizeof *samples, by_metric);
    for (size_t i = 0; i < count; i++) {
        const struct series *series = samples[i].series;

        if (i == 0 || strcmp(series->metric, samples[i - 1].series->metric) != 0)
            add_family(out, series->metric, "counter", help_of(series),
                       series->scope == SCOPE_SYSTEM ? " (under system prefixes)" : "");
        add_labels(out, series->metric, samples[i].job, series->labels);
        add_value(out, samples[i].value, series->unit);
    }

    out->failed |= list.failed;
    buffer_free(&list);
}

static void add_job_gauges(const struct census *census, struct buffer *out)
{
    static const struct {
        const char *metric;
        const char *labels;
        uint32_t counter;
        const char *help; /* on the first of a family */
    } gauges[] = {
        {"iotree_job_processes", ",state=\"running\"", JOB_RUNNING, "processes that a job has had"},
        {"iotree_job_processes", ",state=\"finished\"", JOB_FINISHED, NULL},
        {"iotree_job_processes", ",state=\"silent\"", JOB_SILENT, NULL},
        {"iotree_job_start_time_seconds", "", JOB_START, "when a job's first process started"},
        {"iotree_job_heard_time_seconds", "", JOB_HEARD, "when a job's latest snapshot came"},
    };

    for (size_t i = 0; i < COUNT_OF(gauges) && census->job_count > 0; i++) {
        enum stats_unit unit = live_job_class.counters[gauges[i].counter].unit;

        if (gauges[i].help)
            add_family(out, gauges[i].metric, "gauge", gauges[i].help, "");
        for (size_t at = 0; at < census->job_count; at++) {
            add_labels(out, gauges[i].metric, census->jobs[at].name, gauges[i].labels);
            add_value(out, census->jobs[at].row[gauges[i].counter], unit);
        }
    }
}

static void add_job_labels(const struct census *census, struct buffer *out)
{
    static const char metric[] = "iotree_job_info";
    struct buffer labels = {0};

    if (census->job_count > 0)
        add_family(out, metric, "gauge", "1, with the labels of a job", "");

    for (const struct census_job *job = census->jobs; job < census->jobs + census->job_count;
         job++) {
        labels.size = 0;
        for (enum job_label label = 0; label < JOB_LABELS; label++) {
            if (*job->labels.texts[label]) {
                BUFFER_JOIN(&labels, ",", job_label_keys[label]);
                metric_add_label(&labels, "=", job->labels.texts[label]);
            }
        }
        add_labels(out, metric, job->name, buffer_text(&labels));
        add_value(out, 1, STATS_COUNT);
    }

    out->failed |= labels.failed;
    buffer_free(&labels);
}

static void add_job_stalls(const struct census *census, uint64_t zeros_after_ns, struct buffer *out)
{
    static const char metric[] = "iotree_job_stall_seconds_total";

    if (census->job_count > 0)
        add_family(out, metric, "counter", STALL_HELP, "");

    for (const struct census_job *job = census->jobs; job < census->jobs + census->job_count;
         job++) {
        add_labels(out, metric, job->name, "");
        add_value(out, job->born_ns > zeros_after_ns ? 0 : job->row[JOB_STALL], STATS_DURATION);
    }
}

static void add_own_counts(const struct census *census, struct buffer *out)
{
    static const char refused[] = "iotree_collector_refused_total";
    static const char senders[] = "iotree_collector_senders";

    for (uint32_t i = 0; i < COLLECTOR_COUNTERS_COUNT; i++) {
        const struct stats_counter *counter = &live_collector_class.counters[i];
        const char *word = strchr(counter->name, '_') + 1;
        char name[64];

        if (i == REFUSED_FOREIGN)
            add_family(out, refused, "counter", "datagrams, snapshots and totals that weren't used",
                       "");

        snprintf(name, sizeof name,
                 i < REFUSED_FOREIGN ? "iotree_collector_%s_total"
                                     : "iotree_collector_refused_total{cause=\"%s\"}",
                 word);
        for (char *letter = name; *letter; letter++)
            *letter = (char)tolower(*letter);

        if (i < REFUSED_FOREIGN)
            add_family(out, name, "counter", counter->help, "");
        buffer_add_text(out, name);
        add_value(out, census->counts[i], STATS_COUNT);
    }

    add_family(out, senders, "gauge", "senders that count against the limit", "");
    buffer_format(out, "%s %zu\n", senders, census->sender_count);
}

void metrics_write(const struct census *census, uint64_t zeros_after_ns, struct buffer *out)
{
    add_own_counts(census, out);
    add_job_gauges(census, out);
    add_job_labels(census, out);
    add_job_stalls(census, zeros_after_ns, out);
    add_totals(census, zeros_after_ns, out);
    tally_metrics_write(census, zeros_after_ns, out);
}
