#include "cli/collect/series.h"

#include "base/affix.h"
#include "base/arena.h"
#include "base/escape.h"
#include "base/hash.h"
#include "base/id_table.h"
#include "stats/schema/layers.h"

#include <ctype.h>
#include <strings.h>

static struct series table[MOST_SERIES];
static size_t count;
static uint32_t standing_count;
static struct id_table by_source;
static struct id_table by_metric;
static struct arena texts;

/* Lower-case words joined by underscores, each after one. */
static void add_words(struct buffer *out, const char *text)
{
    for (bool is_in_word = false; *text; text++) {
        bool is_letter = isalnum((unsigned char)*text);

        if (is_letter && !is_in_word)
            buffer_add_char(out, '_');
        if (is_letter)
            buffer_add_char(out, (char)tolower(*text));
        is_in_word = is_letter;
    }
}

void metric_add_label_value(struct buffer *out, const char *text)
{
    buffer_add_char(out, '"');
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            buffer_add_char(out, '\\');
        buffer_add_char(out, *text);
    }
    buffer_add_char(out, '"');
}

void metric_add_label(struct buffer *out, const char *start, const char *value)
{
    struct buffer text = {0};

    buffer_add_text(out, start);
    metric_add_label_value(out, escaped_line(&text, value));
    out->failed |= text.failed;
    buffer_free(&text);
}

static const char *without_word(const char *name, const char *word)
{
    size_t length = strlen(word);

    return strncasecmp(name, word, length) == 0 && name[length] == '_' ? name + length + 1 : name;
}

static void add_unit(struct buffer *metric, const char *unit)
{
    if (!strstr(buffer_text(metric), unit))
        buffer_add_text(metric, unit);
}

/* By the collector's own metrics. */
static bool is_taken(const char *metric)
{
    static const char *const starts[] = {"iotree_collector_", "iotree_job_", "iotree_user_",
                                         "iotree_host_"};

    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (starts_with(metric, starts[i]))
            return true;
    return false;
}

/* Adds the series's `metric` and `labels`, from its other members. */
static void metric_name(const struct series *series, struct buffer *metric, struct buffer *labels)
{
    static const char *const scopes[SCOPES] = {
        [SCOPE_TOTALS] = "iotree", [SCOPE_SYSTEM] = "iotree_system", [SCOPE_UCX] = "iotree_ucx"};
    const char *counter = series->counter_name;

    buffer_add_text(metric, scopes[series->scope]);
    if (series->is_foreign && series->scope != SCOPE_UCX)
        buffer_add_text(metric, "_own");

    /* Darshan's names start with their class, and those of its times go on with F. */
    if (!series->is_foreign)
        counter = without_word(without_word(counter, series->class_name), "F");

    add_words(metric, series->class_name);
    add_words(metric, counter);
    if (series->unit == STATS_BYTES)
        add_unit(metric, "_bytes");
    else if (series->unit == STATS_DURATION)
        add_unit(metric, "_seconds");
    buffer_add_text(metric, "_total");
    metric->failed |= is_taken(buffer_text(metric));

    if (series->is_foreign) {
        metric_add_label(labels, ",class=", series->class_name);
        metric_add_label(labels, ",counter=", series->counter_name);
    }
}

static bool keep_text(const char **text)
{
    return (*text = arena_copy_string(&texts, *text)) != NULL;
}

/* Counters that Prometheus couldn't tell apart are one series, or it would refuse every scrape. */
static struct series *find_or_add(struct series wanted)
{
    uint64_t key = hash_text(hash_text(0, wanted.metric), wanted.labels);
    union id_value *known = id_table_place(&by_metric, key);

    if (!known || known->pointer)
        return known ? known->pointer : NULL;
    if (!keep_text(&wanted.class_name) || !keep_text(&wanted.counter_name) ||
        !keep_text(&wanted.metric) || !keep_text(&wanted.labels))
        return NULL;

    table[count] = wanted;
    return known->pointer = &table[count++];
}

static struct series *learn(struct series wanted, uint64_t key)
{
    struct buffer metric = {0};
    struct buffer labels = {0};
    struct series *series = NULL;

    if (count == MOST_SERIES || id_table_count(&by_source) == MOST_SERIES ||
        strlen(wanted.class_name) > LONGEST_SERIES_NAME ||
        strlen(wanted.counter_name) > LONGEST_SERIES_NAME)
        return NULL;

    metric_name(&wanted, &metric, &labels);
    wanted.metric = buffer_text(&metric);
    wanted.labels = buffer_text(&labels);
    if (!metric.failed && !labels.failed)
        series = find_or_add(wanted);

    union id_value *known = series ? id_table_place(&by_source, key) : NULL;

    if (known)
        known->pointer = series;

    buffer_free(&labels);
    buffer_free(&metric);
    return series;
}

int series_number(enum scope scope, const struct stats_class *cls, uint32_t counter)
{
    const struct series wanted = {.scope = scope,
                                  .is_foreign = cls->flags & STATS_FOREIGN,
                                  .unit = cls->counters[counter].unit,
                                  .class_name = cls->name,
                                  .counter_name = cls->counters[counter].name};
    uint64_t kind = hash_mix(0, (wanted.unit * SCOPES + scope) * 2 + wanted.is_foreign);
    uint64_t key = hash_text(hash_text(kind, wanted.class_name), wanted.counter_name);
    const struct series *series = id_table_get(&by_source, key).pointer;

    if (!series)
        series = learn(wanted, key);
    return series ? (int)(series - table) : -1;
}

void series_start(void)
{
    static const struct stats_class *const classes[] = {&posix_class, &stdio_class, &mpiio_class};

    for (size_t at = 0; at < COUNT_OF(classes); at++)
        for (uint32_t i = 0; i < classes[at]->count; i++)
            if (classes[at]->counters[i].merge == STATS_SUM &&
                classes[at]->counters[i].role != ROLE_NONE &&
                classes[at]->counters[i].role <= ROLE_RENAMES)
                series_number(SCOPE_TOTALS, classes[at], i);
    standing_count = (uint32_t)count;
}

uint32_t series_standing_count(void)
{
    return standing_count;
}

const struct series *series_at(uint32_t number)
{
    return &table[number];
}
