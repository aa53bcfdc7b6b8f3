#include "stats/merge.h"

#include "base/compiler.h"

#include <string.h>

bool stats_frequency_add(struct stats_frequency *list, size_t *length, size_t room,
                         struct stats_frequency seen)
{
    if (seen.count == 0)
        return true;

    for (size_t i = 0; i < *length; i++) {
        if (list[i].value == seen.value) {
            list[i].count += seen.count;
            return true;
        }
    }
    if (*length == room)
        return false;

    list[(*length)++] = seen;
    return true;
}

static bool ranks_before(struct stats_frequency a, struct stats_frequency b)
{
    return a.count != b.count ? a.count > b.count : a.value > b.value;
}

void stats_frequency_top4(struct stats_frequency *list, size_t length, uint64_t *top4)
{
    memset(top4, 0, STATS_TOP4_VALUES * sizeof *top4);

    for (size_t place = 0; place < 4 && length > 0; place++) {
        size_t best = 0;

        for (size_t i = 1; i < length; i++)
            if (ranks_before(list[i], list[best]))
                best = i;

        top4[place] = list[best].value;
        top4[4 + place] = list[best].count;
        list[best] = list[--length];
    }
}

/* True if values had to be left out, whose counts a later merge would then miss. */
static bool merge_top4(uint64_t *into, const uint64_t *from)
{
    struct stats_frequency list[STATS_TOP4_VALUES];
    size_t length = 0;

    /* Ranks mostly have one value each, and the same. */
    if (into[0] == from[0] && !into[4 + 1] && !from[4 + 1]) {
        into[4] += from[4];
        return false;
    }

    for (size_t i = 0; i < 4; i++) {
        stats_frequency_add(list, &length, STATS_TOP4_VALUES,
                            (struct stats_frequency){into[i], into[4 + i]});
        stats_frequency_add(list, &length, STATS_TOP4_VALUES,
                            (struct stats_frequency){from[i], from[4 + i]});
    }
    stats_frequency_top4(list, length, into);
    return length > 4;
}

int stats_tuple_compare(const uint64_t *a, const uint64_t *b)
{
    for (size_t i = 0; i < STATS_TUPLE_WORDS; i++)
        if (LOAD(a[i]) != LOAD(b[i]))
            return LOAD(a[i]) < LOAD(b[i]) ? -1 : 1;
    return 0;
}

static const uint64_t *tuple_of(struct stats_frequency seen)
{
    return (const uint64_t *)(uintptr_t)seen.value;
}

/* Leaves one entry for each tuple that was seen, the largest tuple first. */
static size_t join_tuples(struct stats_frequency *list, size_t length)
{
    size_t joined = 0;

    for (size_t i = 0; i < length; i++) {
        struct stats_frequency seen = list[i];
        size_t at = 0;
        int order = 1;

        while (at < joined && (order = stats_tuple_compare(tuple_of(list[at]), tuple_of(seen))) > 0)
            at++;

        if (order == 0) {
            list[at].count += seen.count;
        } else if (seen.count) {
            memmove(&list[at + 1], &list[at], (joined++ - at) * sizeof *list);
            list[at] = seen;
        }
    }
    return joined;
}

size_t stats_frequency_top4_tuples(struct stats_frequency *list, size_t length, uint64_t *top4)
{
    length = join_tuples(list, length);
    memset(top4, 0, (STATS_TUPLE_COUNTS + 4) * sizeof *top4);

    for (size_t place = 0; place < 4 && place < length; place++) {
        struct stats_frequency *best = list;

        for (size_t i = 1; i < length; i++)
            if (list[i].count > best->count)
                best = &list[i];

        for (size_t i = 0; i < STATS_TUPLE_WORDS; i++)
            top4[place * STATS_TUPLE_WORDS + i] = LOAD(tuple_of(*best)[i]);
        top4[STATS_TUPLE_COUNTS + place] = best->count;
        best->count = 0;
    }
    return length;
}

static bool merge_top4_tuples(uint64_t *into, const uint64_t *from)
{
    struct stats_frequency list[STATS_TOP4_VALUES];
    uint64_t held[STATS_TUPLE_COUNTS];

    memcpy(held, into, sizeof held);
    for (size_t i = 0; i < 4; i++) {
        size_t tuple = i * STATS_TUPLE_WORDS;
        size_t count = STATS_TUPLE_COUNTS + i;

        list[i] = (struct stats_frequency){(uintptr_t)&held[tuple], into[count]};
        list[4 + i] = (struct stats_frequency){(uintptr_t)&from[tuple], from[count]};
    }
    return stats_frequency_top4_tuples(list, COUNT_OF(list), into) > 4;
}

static bool is_lower_nonzero(uint64_t candidate, uint64_t held)
{
    return candidate != 0 && (held == 0 || candidate < held);
}

/* A tie goes to the smaller companions, so that the order of merging doesn't matter. */
static bool wins_arg(const struct stats_counter *counter, uint32_t index, const uint64_t *into,
                     const uint64_t *from)
{
    if (from[index] != into[index])
        return counter->merge == STATS_ARG_MAX ? from[index] > into[index]
                                               : is_lower_nonzero(from[index], into[index]);

    for (uint32_t i = counter->link; i < (uint32_t)counter->link + counter->span; i++)
        if (from[i] != into[i])
            return from[index] != 0 && from[i] < into[i];
    return false;
}

void stats_merge(const struct stats_class *cls, uint64_t *into, const uint64_t *from)
{
    for (uint32_t i = 0; i < cls->count; i++) {
        const struct stats_counter *counter = &cls->counters[i];

        switch (counter->merge) {
        case STATS_SUM:
            into[i] += from[i];
            break;
        case STATS_MAX:
            if (from[i] > into[i])
                into[i] = from[i];
            break;
        case STATS_MIN:
        case STATS_MIN_NONZERO:
            if (is_lower_nonzero(from[i], into[i]))
                into[i] = from[i];
            break;
        case STATS_ARG_MAX:
        case STATS_ARG_MIN:
            if (wins_arg(counter, i, into, from)) {
                into[i] = from[i];
                memcpy(&into[counter->link], &from[counter->link], counter->span * sizeof *into);
            }
            break;
        case STATS_TOP4:
            if (from[4 + i] != 0 && merge_top4(&into[i], &from[i]))
                into[counter->link] = 1;
            break;
        case STATS_TOP4_TUPLES:
            if (from[STATS_TUPLE_COUNTS + i] != 0 && merge_top4_tuples(&into[i], &from[i]))
                into[counter->link] = 1;
            break;
        default:
            break;
        }
    }
}
