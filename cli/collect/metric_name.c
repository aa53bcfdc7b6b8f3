#include "cli/collect/metric_name.h"

#include "base/affix.h"
#include "base/escape.h"

#include <ctype.h>
#include <strings.h>

void metric_add_words(struct buffer *out, const char *text)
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

static void add_label(struct buffer *out, const char *start, const char *value)
{
    struct buffer text = {0};

    escape_line(&text, value);
    buffer_add_text(out, start);
    metric_add_label_value(out, buffer_text(&text));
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

static bool is_taken(const char *metric)
{
    static const char own[] = "iotree_collector_";

    return starts_with(metric, own);
}

void metric_name(const struct series *series, struct buffer *metric, struct buffer *labels)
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

    metric_add_words(metric, series->class_name);
    metric_add_words(metric, counter);
    if (series->unit == STATS_BYTES)
        add_unit(metric, "_bytes");
    else if (series->unit == STATS_DURATION)
        add_unit(metric, "_seconds");
    buffer_add_text(metric, "_total");
    metric->failed |= is_taken(buffer_text(metric));

    if (series->is_foreign) {
        add_label(labels, ",class=", series->class_name);
        add_label(labels, ",counter=", series->counter_name);
    }
}
