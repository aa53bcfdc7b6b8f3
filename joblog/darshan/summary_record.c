#include "joblog/darshan/summary_record.h"

enum rule {
    PLAIN_SUM,
    MEASURED_SUM, /* -1 once it is negative */
    REAL_SUM,
    LAST,
    HIGHEST,
    EARLIEST,
    LATEST,
    SLOWEST_CALL,
    TOP_FOUR,
    NO_RULE
};

_Static_assert((int)NO_RULE == SUMMARY_RULES, "every rule has a list");

enum { TOP = STATS_TOP4_VALUES / 2 };

#define EACH_COLUMN(summary, rule, column)                         \
    for (unsigned at = 0, count = (summary)->counts[rule], column; \
         at < count && (column = (summary)->ruled[rule][at], true); at++)

static enum rule rule_of(const struct module *module, uint32_t column)
{
    const struct stats_counter *counter = &module->cls->counters[column];
    bool is_real = module_column_is_real(module, column);
    unsigned id = module_id(module);

    switch (counter->merge) {
    case STATS_SUM:
        if (is_real)
            return REAL_SUM;
        return id == LAYER_MPIIO || id == LAYER_STDIO ? PLAIN_SUM : MEASURED_SUM;
    case STATS_MAX:
        if (is_real)
            return LATEST;
        return strstr(counter->name, "_MAX_BYTE_") ? HIGHEST : LAST;
    case STATS_MIN_NONZERO:
        return EARLIEST;
    case STATS_ARG_MAX:
        return counter->span == 1 ? SLOWEST_CALL : NO_RULE;
    case STATS_TOP4:
        return TOP_FOUR;
    default:
        return NO_RULE;
    }
}

void summary_record_start(struct summary_record *summary, const struct module *module)
{
    *summary = (struct summary_record){.total.module = module, .columns = rank_columns_of(module)};

    for (uint32_t column = 0; column < module_columns(module); column++) {
        enum rule rule = rule_of(module, column);

        if (rule != NO_RULE)
            summary->ruled[rule][summary->counts[rule]++] = (uint8_t)column;
    }
}

static bool beats(const union column *a, const union column *b)
{
    if (a[TOP].integer != b[TOP].integer)
        return a[TOP].integer > b[TOP].integer;
    return a->integer > b->integer;
}

/* Each points at four values, which their four counts follow. */
static void add_top_four(union column *into, const union column *from)
{
    bool is_held[TOP] = {false};

    for (int i = 0; i < TOP; i++) {
        for (int slot = 0; slot < TOP; slot++) {
            if (into[slot].integer == from[i].integer) {
                into[TOP + slot].integer =
                    wrapping_sum(into[TOP + slot].integer, from[TOP + i].integer);
                is_held[i] = true;
            }
        }
    }

    for (int i = 0; i < TOP && from[i].integer != 0; i++) {
        int slot = 0;

        if (is_held[i])
            continue;
        while (slot < TOP && beats(&into[slot], &from[i]))
            slot++;
        if (slot == TOP)
            return;

        for (int moved = TOP - 1; moved > slot; moved--) {
            into[moved] = into[moved - 1];
            into[TOP + moved] = into[TOP + moved - 1];
        }
        into[slot] = from[i];
        into[TOP + slot] = from[TOP + i];
    }
}

static void add_integers(struct summary_record *summary, const union column *from)
{
    union column *into = summary->total.columns;

    EACH_COLUMN (summary, PLAIN_SUM, i)
        into[i].integer = wrapping_sum(into[i].integer, from[i].integer);
    EACH_COLUMN (summary, MEASURED_SUM, i) {
        int64_t sum = wrapping_sum(into[i].integer, from[i].integer);

        into[i].integer = sum < 0 ? -1 : sum;
    }
    EACH_COLUMN (summary, LAST, i)
        into[i] = from[i];
    EACH_COLUMN (summary, HIGHEST, i)
        if (from[i].integer > into[i].integer)
            into[i] = from[i];
    EACH_COLUMN (summary, TOP_FOUR, i)
        add_top_four(&into[i], &from[i]);
}

static void add_reals(struct summary_record *summary, const union column *from)
{
    const struct stats_counter *counters = summary->total.module->cls->counters;
    union column *into = summary->total.columns;

    EACH_COLUMN (summary, REAL_SUM, i)
        into[i].real += from[i].real;
    EACH_COLUMN (summary, EARLIEST, i)
        if (from[i].real > 0 && (into[i].real == 0 || from[i].real < into[i].real))
            into[i] = from[i];
    EACH_COLUMN (summary, LATEST, i)
        if (from[i].real > into[i].real)
            into[i] = from[i];
    EACH_COLUMN (summary, SLOWEST_CALL, i) {
        if (from[i].real > into[i].real) {
            into[i] = from[i];
            into[counters[i].link] = from[counters[i].link];
        }
    }
}

/* The fastest rank is side 0, and the slowest side 1. They mean something only for one file. */
static void add_extreme_rank(struct summary_record *summary, const struct record *record, int side)
{
    const struct rank_columns *at = &summary->columns;
    const union column *from = record->columns;
    union column *rank = &summary->total.columns[at->fastest_rank + 2 * side];
    union column *time = &summary->total.columns[at->fastest_time + side];
    bool is_shared = record->rank == RANK_SHARED;

    if (summary->total.id != record->id) {
        rank[0].integer = rank[1].integer = -1;
        time->real = 0;
        return;
    }

    double offered = from[at->fastest_time + side].real;

    if (!is_shared)
        offered = from[at->times[0]].real + from[at->times[1]].real + from[at->times[2]].real;
    if (summary->has_records && !(side ? offered > time->real : offered < time->real))
        return;

    time->real = offered;
    if (is_shared) {
        memcpy(rank, &from[at->fastest_rank + 2 * side], 2 * sizeof *rank);
    } else {
        rank[0].integer = record->rank;
        rank[1].integer = wrapping_sum(from[at->bytes[0]].integer, from[at->bytes[1]].integer);
    }
}

void summary_record_add(struct summary_record *summary, const struct record *record)
{
    struct record *total = &summary->total;

    if (!summary->has_records) {
        total->id = record->id;
        total->rank = record->rank;
    }
    if (total->rank != record->rank)
        total->rank = RANK_SHARED;

    add_integers(summary, record->columns);
    add_reals(summary, record->columns);
    add_extreme_rank(summary, record, 0);
    add_extreme_rank(summary, record, 1);

    if (total->id != record->id)
        total->id = 0;
    summary->has_records = true;
}
