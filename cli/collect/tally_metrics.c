/* The tallies of a census in Prometheus's text format. */
#include "cli/collect/exposition.h"

#include <stdio.h>

/* A tally as it is served. Its labels are spelt once for all its series, without the closing brace.
 */
struct sample {
    size_t start; /* in the page's `labels` */
    size_t length;
    const uint64_t *values;
};

/* The samples of one family. */
struct page {
    struct buffer *out;
    uint64_t zeros_after_ns;
    struct buffer samples;
    struct buffer labels;
};

/* `job` is NULL but for a job's own tallies. */
static void add_samples(struct page *page, enum family family, const struct tally_list *list,
                        const char *job)
{
    static const uint64_t zeros[MOUNT_VALUES];
    const char *const *keys = family_forms[family].keys;
    struct buffer *labels = &page->labels;

    for (const struct tally *tally = list->items; tally < list->items + list->count; tally++) {
        struct sample sample = {.start = labels->size,
                                .values =
                                    tally->born_ns > page->zeros_after_ns ? zeros : tally->values};

        if (job) {
            buffer_add_text(labels, "{job_id=");
            metric_add_label_value(labels, job);
        }
        for (size_t i = 0; keys[i]; i++) {
            BUFFER_JOIN(labels, i || job ? "," : "{", keys[i], "=");
            metric_add_label_value(labels, tally->labels[i]);
        }

        sample.length = labels->size - sample.start;
        buffer_add(&page->samples, &sample, sizeof sample);
    }
}

/* False if the family has nothing to serve. */
static bool turn_to(struct page *page, const struct census *census, enum family family)
{
    page->samples.size = page->labels.size = 0;
    if (family != JOB_LOADS)
        add_samples(page, family, &census->tallies[family], NULL);
    for (size_t i = 0; family == JOB_LOADS && i < census->job_count; i++)
        add_samples(page, family, &census->jobs[i].loads, census->jobs[i].name);

    page->out->failed |= page->samples.failed || page->labels.failed;
    return page->samples.size > 0 && !page->out->failed;
}

static void add_name(const struct page *page, const char *metric, const struct sample *sample)
{
    buffer_add_text(page->out, metric);
    buffer_add(page->out, page->labels.bytes + sample->start, sample->length);
}

static void add_counter(const struct page *page, const char *metric, const char *help,
                        size_t column, enum stats_unit unit)
{
    add_family(page->out, metric, "counter", help, "");
    BUFFER_EACH (const struct sample, sample, &page->samples) {
        add_name(page, metric, sample);
        buffer_add_char(page->out, '}');
        add_value(page->out, sample->values[column], unit);
    }
}

/* Opens are among the metadata calls. */
static void add_loads(const struct page *page, const char *owner)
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
        add_counter(page, metric, counter->help, i, counter->unit);
    }
}

#define LATENCY "iotree_mount_latency_seconds"

static void add_histogram(const struct page *page, const struct sample *sample, enum live_kind kind)
{
    const uint64_t *values = &sample->values[durations_at(kind) - durations_at(0)];
    struct buffer *out = page->out;

    for (size_t i = 0; i <= OVER_10_S; i++) {
        add_name(page, LATENCY "_bucket", sample);
        buffer_format(out, ",kind=\"%s\",le=", live_kind_words[kind]);
        if (i < OVER_10_S)
            buffer_format(out, "\"%g\"}", (double)live_bucket_ns[i] / NS_PER_SECOND);
        else
            buffer_add_text(out, "\"+Inf\"}");
        add_value(out, values[i], STATS_COUNT);
    }

    add_name(page, LATENCY "_sum", sample);
    buffer_format(out, ",kind=\"%s\"}", live_kind_words[kind]);
    add_value(out, values[TOOK_ABOUT], STATS_DURATION);
    add_name(page, LATENCY "_count", sample);
    buffer_format(out, ",kind=\"%s\"}", live_kind_words[kind]);
    add_value(out, values[OVER_10_S], STATS_COUNT);
}

static void add_latencies(const struct page *page)
{
    add_family(page->out, LATENCY, "histogram", "how long the calls on a mount took", "");
    BUFFER_EACH (const struct sample, sample, &page->samples)
        for (enum live_kind kind = 0; kind < LIVE_KINDS; kind++)
            add_histogram(page, sample, kind);
}

void tally_metrics_write(const struct census *census, uint64_t zeros_after_ns, struct buffer *out)
{
    struct page page = {.out = out, .zeros_after_ns = zeros_after_ns};

    if (turn_to(&page, census, JOB_LOADS))
        add_loads(&page, "job");
    if (turn_to(&page, census, USER_LOADS))
        add_loads(&page, "user");
    if (turn_to(&page, census, USER_STALLS))
        add_counter(&page, "iotree_user_stall_seconds_total", STALL_HELP, 0, STATS_DURATION);
    if (turn_to(&page, census, HOST_LOADS))
        add_loads(&page, "host");
    if (turn_to(&page, census, HOST_STALLS))
        add_counter(&page, "iotree_host_stall_seconds_total", STALL_HELP, 0, STATS_DURATION);
    if (turn_to(&page, census, LATENCIES))
        add_latencies(&page);

    buffer_free(&page.labels);
    buffer_free(&page.samples);
}
