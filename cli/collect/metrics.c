/* A census in Prometheus's text format: the collector's own counts, the jobs, and the tallies. */
#include "base/clock.h"
#include "base/human.h"
#include "cli/collect/census.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#define STALL_HELP "time that the observer saw leads stall for I/O, summed over them"

static void add_family(struct buffer *out, const char *metric, const char *type, const char *help,
                       const char *more_help)
{
    buffer_format(out, "# HELP %s %s%s\n# TYPE %s %s\n", metric, help, more_help, metric, type);
}

static void add_value(struct buffer *out, uint64_t value, enum stats_unit unit)
{
    bool is_time = unit == STATS_DURATION || unit == STATS_TIME;

    buffer_add_char(out, ' ');
    buffer_add_unsigned(out, is_time ? value / NS_PER_SECOND : value);
    if (is_time) {
        buffer_add_char(out, '.');
        buffer_add_padded(out, value % NS_PER_SECOND, 9);
    }
    buffer_add_char(out, '\n');
}

/* The collector and its jobs */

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
    const char *last_metric = "";

    for (const struct census_job *job = census->jobs; job < census->jobs + census->job_count; job++)
        list_totals(&list, job, job->born_ns > zeros_after_ns);

    BUFFER_SORT(struct total, &list, by_metric);
    BUFFER_EACH (const struct total, total, &list) {
        const struct series *series = total->series;

        if (strcmp(series->metric, last_metric) != 0)
            add_family(out, series->metric, "counter", help_of(series),
                       series->scope == SCOPE_SYSTEM ? " (under system prefixes)" : "");
        add_labels(out, series->metric, total->job, series->labels);
        add_value(out, total->value, series->unit);
        last_metric = series->metric;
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

/* Tallies */

/* A tally as it is served. Its labels are spelt once for all series, with no closing brace. */
struct sample {
    size_t start; /* in its family's `labels` */
    size_t length;
    const uint64_t *values;
};

/* The samples of the family that is being served. */
struct served_family {
    struct buffer *out;
    uint64_t zeros_after_ns;
    struct buffer samples;
    struct buffer labels;
};

/* `job` is NULL but for a job's own tallies. */
static void add_samples(struct served_family *served, enum family family,
                        const struct tally_list *list, const char *job)
{
    static const uint64_t zeros[MOUNT_VALUES];
    const char *const *keys = family_forms[family].keys;
    struct buffer *labels = &served->labels;

    for (const struct tally *tally = list->items; tally < list->items + list->count; tally++) {
        struct sample sample = {.start = labels->size,
                                .values = tally->born_ns > served->zeros_after_ns ? zeros
                                                                                  : tally->values};

        if (job) {
            buffer_add_text(labels, "{job_id=");
            metric_add_label_value(labels, job);
        }
        for (size_t i = 0; keys[i]; i++) {
            BUFFER_JOIN(labels, i || job ? "," : "{", keys[i], "=");
            metric_add_label_value(labels, tally->labels[i]);
        }

        sample.length = labels->size - sample.start;
        buffer_add(&served->samples, &sample, sizeof sample);
    }
}

/* False if the family has nothing to serve. */
static bool turn_to(struct served_family *served, const struct census *census, enum family family)
{
    served->samples.size = served->labels.size = 0;
    if (family != JOB_LOADS)
        add_samples(served, family, &census->tallies[family], NULL);
    for (size_t i = 0; family == JOB_LOADS && i < census->job_count; i++)
        add_samples(served, family, &census->jobs[i].loads, census->jobs[i].name);

    served->out->failed |= served->samples.failed || served->labels.failed;
    return served->samples.size > 0 && !served->out->failed;
}

static void add_name(const struct served_family *served, const char *metric,
                     const struct sample *sample)
{
    buffer_add_text(served->out, metric);
    buffer_add(served->out, served->labels.bytes + sample->start, sample->length);
}

static void add_counter(const struct served_family *served, const char *metric, const char *help,
                        size_t column, enum stats_unit unit)
{
    add_family(served->out, metric, "counter", help, "");
    BUFFER_EACH (const struct sample, sample, &served->samples) {
        add_name(served, metric, sample);
        buffer_add_char(served->out, '}');
        add_value(served->out, sample->values[column], unit);
    }
}

/* Opens are among the metadata calls. */
static void add_loads(const struct served_family *served, const char *owner)
{
    static const char *const names[LIVE_LOAD_COUNTERS_COUNT] = {
        [LOAD_READS] = "reads",
        [LOAD_WRITES] = "writes",
        [LOAD_BYTES_READ] = "bytes_read",
        [LOAD_BYTES_WRITTEN] = "bytes_written",
        [LOAD_READ_TIME] = "read_time_seconds",
        [LOAD_WRITE_TIME] = "write_time_seconds",
        [LOAD_METADATA_CALLS] = "metadata_calls",
        [LOAD_METADATA_TIME] = "metadata_time_seconds",
    };

    for (size_t i = 0; i < LIVE_LOAD_COUNTERS_COUNT; i++) {
        const struct stats_counter *counter = &live_load_class.counters[i];
        char metric[64];

        if (!names[i])
            continue;

        snprintf(metric, sizeof metric, "iotree_%s_%s_total", owner, names[i]);
        add_counter(served, metric, counter->help, i, counter->unit);
    }
}

#define LATENCY "iotree_mount_latency_seconds"

static void add_histogram(const struct served_family *served, const struct sample *sample,
                          enum live_kind kind)
{
    const uint64_t *values = &sample->values[durations_at(kind) - durations_at(0)];
    struct buffer *out = served->out;

    for (size_t i = 0; i <= OVER_10_S; i++) {
        add_name(served, LATENCY "_bucket", sample);
        buffer_format(out, ",kind=\"%s\",le=", live_kind_words[kind]);
        if (i < OVER_10_S)
            buffer_format(out, "\"%g\"}", (double)live_bucket_ns[i] / NS_PER_SECOND);
        else
            buffer_add_text(out, "\"+Inf\"}");
        add_value(out, values[i], STATS_COUNT);
    }

    add_name(served, LATENCY "_sum", sample);
    buffer_format(out, ",kind=\"%s\"}", live_kind_words[kind]);
    add_value(out, values[TOOK_ABOUT], STATS_DURATION);
    add_name(served, LATENCY "_count", sample);
    buffer_format(out, ",kind=\"%s\"}", live_kind_words[kind]);
    add_value(out, values[OVER_10_S], STATS_COUNT);
}

static void add_latencies(const struct served_family *served)
{
    add_family(served->out, LATENCY, "histogram", "how long the calls on a mount took", "");
    BUFFER_EACH (const struct sample, sample, &served->samples)
        for (enum live_kind kind = 0; kind < LIVE_KINDS; kind++)
            add_histogram(served, sample, kind);
}

static void add_tallies(const struct census *census, uint64_t zeros_after_ns, struct buffer *out)
{
    struct served_family served = {.out = out, .zeros_after_ns = zeros_after_ns};

    if (turn_to(&served, census, JOB_LOADS))
        add_loads(&served, "job");
    if (turn_to(&served, census, USER_LOADS))
        add_loads(&served, "user");
    if (turn_to(&served, census, USER_STALLS))
        add_counter(&served, "iotree_user_stall_seconds_total", STALL_HELP, 0, STATS_DURATION);
    if (turn_to(&served, census, HOST_LOADS))
        add_loads(&served, "host");
    if (turn_to(&served, census, HOST_STALLS))
        add_counter(&served, "iotree_host_stall_seconds_total", STALL_HELP, 0, STATS_DURATION);
    if (turn_to(&served, census, LATENCIES))
        add_latencies(&served);

    buffer_free(&served.labels);
    buffer_free(&served.samples);
}

void metrics_write(const struct census *census, uint64_t zeros_after_ns, struct buffer *out)
{
    add_own_counts(census, out);
    add_job_gauges(census, out);
    add_job_labels(census, out);
    add_job_stalls(census, zeros_after_ns, out);
    add_totals(census, zeros_after_ns, out);
    add_tallies(census, zeros_after_ns, out);
}
