#include "cli/collect/series.h"

#include "base/arena.h"
#include "base/hash.h"
#include "cli/collect/metric_name.h"
#include "transport/number_map.h"

#include <stdlib.h>

enum { FIRST_ROOM = 32 };

static struct series table[MOST_SERIES];
static size_t count;
static size_t spellings; /* entries of `by_source` */
static struct number_map by_source;
static struct number_map by_metric;
static struct arena texts;

static uint64_t hash_text(uint64_t seed, const char *text)
{
    return hash_bytes(seed, text, strlen(text));
}

static bool keep_text(const char **text)
{
    return (*text = arena_copy_text(&texts, *text, strlen(*text))) != NULL;
}

/* Counters that Prometheus couldn't tell apart are one series, or it would refuse every scrape. */
static struct series *find_or_add(struct series wanted)
{
    uint64_t key = hash_text(hash_text(0, wanted.metric), wanted.labels);
    struct series *found = number_map_get(&by_metric, key);

    if (found)
        return found;
    if (!keep_text(&wanted.class_name) || !keep_text(&wanted.counter_name) ||
        !keep_text(&wanted.metric) || !keep_text(&wanted.labels) ||
        !number_map_put(&by_metric, key, &table[count]))
        return NULL;

    table[count] = wanted;
    return &table[count++];
}

static struct series *learn(struct series wanted, uint64_t key)
{
    struct buffer metric = {0};
    struct buffer labels = {0};
    struct series *series = NULL;

    if (spellings == MOST_SERIES || strlen(wanted.class_name) > LONGEST_SERIES_NAME ||
        strlen(wanted.counter_name) > LONGEST_SERIES_NAME)
        return NULL;

    metric_name(&wanted, &metric, &labels);
    wanted.metric = buffer_text(&metric);
    wanted.labels = buffer_text(&labels);
    if (!metric.failed && !labels.failed)
        series = find_or_add(wanted);
    if (series) {
        number_map_put(&by_source, key, series);
        spellings++;
    }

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
    const struct series *series = number_map_get(&by_source, key);

    if (!series)
        series = learn(wanted, key);
    return series ? (int)(series - table) : -1;
}

const struct series *series_at(uint32_t number)
{
    return &table[number];
}

static bool make_room(struct sums *sums)
{
    if (sums->count < sums->room)
        return true;

    uint32_t room = sums->room ? 2 * sums->room : FIRST_ROOM;
    struct sum *items = realloc(sums->items, room * sizeof *items);

    if (items)
        *sums = (struct sums){items, sums->count, room};
    return items != NULL;
}

uint64_t *sums_find(struct sums *sums, uint32_t series, bool may_grow)
{
    uint32_t low = 0;

    for (uint32_t high = sums->count; low < high;) {
        uint32_t middle = (low + high) / 2;

        if (sums->items[middle].series < series)
            low = middle + 1;
        else
            high = middle;
    }

    if (low == sums->count || sums->items[low].series != series) {
        if (!may_grow || !make_room(sums))
            return NULL;

        memmove(&sums->items[low + 1], &sums->items[low],
                (sums->count++ - low) * sizeof *sums->items);
        sums->items[low] = (struct sum){.series = series};
    }
    return &sums->items[low].value;
}
