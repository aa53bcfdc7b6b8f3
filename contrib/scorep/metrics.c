#include "contrib/scorep/metrics.h"

#include "base/warn.h"
#include "config/span.h"
#include "stats/filter.h"

#include <stdlib.h>
#include <strings.h>

/* With one more, Score-P ends the program before main. */
#define MOST_METRICS 255
#define QUOTED(number) #number
#define TEXT_OF(number) QUOTED(number)

#define TOKENS_VARIABLE "SCOREP_METRIC_IOTREE_SCOREP"
#define NEED_PROBES "I/O counters need `iotree run` or LD_PRELOAD=libiotree-preload.so"

struct choosing {
    struct text_list tokens;
    struct buffer unmatched;
    struct buffer scratch;
    bool overflowed;
    bool lacked_memory;
};

struct metric metrics[MOST_METRICS];
size_t metric_count;

const struct metric *metrics_named(const char *name)
{
    for (size_t i = 0; i < metric_count; i++)
        if (strcmp(metrics[i].name, name) == 0)
            return &metrics[i];
    return NULL;
}

static bool is_of_class(const char *full_name, const char *class_name)
{
    size_t length = strlen(class_name);

    return strncmp(full_name, class_name, length) == 0 && full_name[length] == '.';
}

static const char *counter_of(const char *full_name)
{
    return strchr(full_name, '.') + 1;
}

const iotree_total_t *metric_search(const struct metric *metric, size_t *offset)
{
    const iotree_total_t *total;

    for (; (total = iotree_aggregate_index(*offset)); ++*offset)
        if (is_of_class(metric->full_name, total->class_name) &&
            strcmp(counter_of(metric->full_name), total->counter.name) == 0)
            break;
    return total;
}

static bool has_class_of(const char *full_name)
{
    const iotree_total_t *total;

    for (size_t offset = 0; (total = iotree_aggregate_index(offset)); offset++)
        if (is_of_class(full_name, total->class_name))
            return true;
    return false;
}

static bool is_chosen(const char *full_name)
{
    for (size_t i = 0; i < metric_count; i++)
        if (strcmp(metrics[i].full_name, full_name) == 0)
            return true;
    return false;
}

/* Score-P hands the tokens over one at a time and wants each one's metrics at once, but a later
 * token may negate an earlier one, so the list is read from its variable. The caller frees the
 * items; false without memory. */
static bool tokens_read(struct text_list *tokens)
{
    const char *text = getenv(TOKENS_VARIABLE);
    const char *separators = getenv("SCOREP_METRIC_PLUGINS_SEP");

    if (!text)
        return true;

    /* One block holds the pointers and then the copy that they point into. */
    size_t size = strlen(text) + 1;
    const char **items = malloc(size * sizeof *items + size);

    if (!items)
        return false;

    char *copy = memcpy(items + size, text, size);

    for (char *rest = copy, *piece; (piece = strsep(&rest, separators ? separators : ","));) {
        struct span token = span_bare(span_of(piece));

        copy[token.start - copy + token.length] = '\0';
        if (token.length)
            items[tokens->count++] = token.start;
    }
    tokens->items = items;
    return true;
}

/* Whether it is class.counter, with no wildcard. */
static bool token_is_full_name(const char *token)
{
    const char *dot = strchr(token, '.');

    return dot && dot > token && dot[1] && !strchr(dot + 1, '.') && !strpbrk(token, "*?[\\");
}

/* class_counter, since Cube objects to a dot; but POSIX_READS names its class already. The dot
 * stays where two metrics would otherwise share a name. */
static char *make_name(const char *full_name)
{
    const char *counter = counter_of(full_name);
    size_t dot = (size_t)(counter - 1 - full_name);
    bool names_its_class = strncasecmp(counter, full_name, dot) == 0 && counter[dot] == '_';
    char *name = strdup(names_its_class ? counter : full_name);

    if (name && !names_its_class)
        name[dot] = '_';
    if (!name || !metrics_named(name))
        return name;

    free(name);
    return strdup(full_name);
}

/* Adds the counter to the metrics, unless a negation takes it away or it is there already. */
static void choose(struct choosing *choosing, const char *class_name, const char *counter_name,
                   size_t offset)
{
    struct buffer *text = &choosing->scratch;

    if (!stats_filter_selects(&choosing->tokens, class_name, counter_name, text))
        return;

    text->size = 0;
    BUFFER_JOIN(text, class_name, ".", counter_name);

    const char *full_name = buffer_text(text);

    if (text->failed || is_chosen(full_name))
        return;
    if (metric_count == MOST_METRICS) {
        choosing->overflowed = true;
        return;
    }

    struct metric metric = {.name = make_name(full_name), .full_name = strdup(full_name)};

    if (!metric.name || !metric.full_name) {
        free(metric.name);
        free(metric.full_name);
        choosing->lacked_memory = true;
        return;
    }

    metric.offset = offset;
    metric.total = metric_search(&metric, &metric.offset);
    metrics[metric_count++] = metric;
}

/* Chooses a counter whose class is not registered yet. */
static void choose_ahead(struct choosing *choosing, const char *full_name)
{
    char *class_name = strndup(full_name, strcspn(full_name, "."));

    if (class_name)
        choose(choosing, class_name, counter_of(full_name), 0);
    else
        choosing->lacked_memory = true;
    free(class_name);
}

/* False if the token matches nothing. */
static bool take_token(struct choosing *choosing, const char *token)
{
    const char *glob = token + stats_filter_negates(token);
    const struct text_list alone = {&glob, 1};
    const iotree_total_t *total;
    bool matches = false;

    if (token_is_full_name(glob) && !has_class_of(glob)) {
        choose_ahead(choosing, glob);
        return true;
    }

    for (size_t offset = 0; (total = iotree_aggregate_index(offset)); offset++) {
        const char *counter_name = total->counter.name;

        if (!stats_filter_selects(&alone, total->class_name, counter_name, &choosing->scratch))
            continue;
        if (glob == token)
            choose(choosing, total->class_name, counter_name, offset);
        matches = true;
    }
    return matches;
}

static void add_to_list(struct buffer *list, const char *item)
{
    BUFFER_JOIN(list, list->size ? ", '" : "'", item, "'");
}

static void report(struct choosing *choosing)
{
    bool has_probes = has_class_of("posix.");

    if (choosing->unmatched.size)
        WARN(TOKENS_VARIABLE ": no summed counter matches ", buffer_text(&choosing->unmatched),
             has_probes ? "; a class that is registered later needs the exact class.counter"
                        : "; " NEED_PROBES);
    else if (!has_probes)
        WARN(TOKENS_VARIABLE ": " NEED_PROBES);

    if (choosing->overflowed)
        WARN(TOKENS_VARIABLE ": Score-P takes " TEXT_OF(MOST_METRICS) " metrics, so those after ",
             metrics[metric_count - 1].name, " are left out");
    if (choosing->lacked_memory || choosing->scratch.failed)
        WARN(TOKENS_VARIABLE ": some metrics are left out for lack of memory");
}

void metrics_choose(void)
{
    struct choosing choosing = {0};
    bool only_negations = true;

    choosing.lacked_memory = !tokens_read(&choosing.tokens);
    for (size_t i = 0; i < choosing.tokens.count; i++) {
        const char *token = choosing.tokens.items[i];

        if (!take_token(&choosing, token))
            add_to_list(&choosing.unmatched, token);
        only_negations &= stats_filter_negates(token);
    }
    if (choosing.tokens.count && only_negations)
        take_token(&choosing, "*");
    if (choosing.tokens.count || choosing.lacked_memory)
        report(&choosing);

    free(choosing.tokens.items);
    buffer_free(&choosing.unmatched);
    buffer_free(&choosing.scratch);
}

void metrics_finish(void)
{
    struct buffer unbound = {0};

    for (size_t i = 0; i < metric_count; i++) {
        if (!metric_search(&metrics[i], &metrics[i].offset))
            add_to_list(&unbound, metrics[i].full_name);
        free(metrics[i].name);
        free(metrics[i].full_name);
    }
    metric_count = 0;

    if (unbound.size)
        WARN(TOKENS_VARIABLE ": no summed counter was ever registered for ", buffer_text(&unbound));
    buffer_free(&unbound);
}
