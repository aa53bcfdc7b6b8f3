/* A counter class: the names, units and merge rules of a row of 64-bit values. */
#ifndef IOTREE_STATS_CLASS_H
#define IOTREE_STATS_CLASS_H

#include <stdbool.h>
#include <stdint.h>

/* The numbers of both enumerations are stored in spools, dumps and logs. */
enum stats_unit {
    STATS_COUNT,
    STATS_BYTES,
    STATS_DURATION, /* nanoseconds */
    STATS_TIME,     /* nanoseconds since 1970; 0 is never */
    STATS_NUMBER,   /* signed: a rank, a mode, a process id */
    STATS_ID,       /* unsigned: a record id */
    STATS_REAL,     /* the bits of a double */
    STATS_UNITS
};

enum stats_merge {
    STATS_SUM,
    STATS_MAX,
    STATS_MIN_NONZERO,
    STATS_ARG_MAX, /* the larger wins, and brings along the `span` values at `link` */
    STATS_ARG_MIN, /* the same for the smaller that isn't zero */
    STATS_TOP4,    /* starts four values and their four counts; sets `link` if any were cut off */
    STATS_FOLLOWS, /* merged by the rule of another counter */
    STATS_MIN,     /* rows hold one more than the value, so that 0 can stay "none yet" */
    STATS_TOP4_TUPLES, /* like STATS_TOP4, but each value is a run of STATS_TUPLE_WORDS */
    STATS_MERGES
};

/* Where a live counter is kept. A shard starts with its main part; the others come on first use. */
enum stats_part {
    STATS_MAIN,
    STATS_READ,
    STATS_WRITE,
    STATS_RARE,
    STATS_PARTS,
    STATS_DERIVED = STATS_PARTS /* in snapshots only */
};

enum stats_class_flag {
    STATS_IN_TICKS = 1,        /* live times are clock ticks, which snapshots convert */
    STATS_NAMED_BY_TEXT = 2,   /* nodes are named by a path or a command, not by a "-suffix" */
    STATS_FOREIGN = 4,         /* a program's or UCX's, and never one of ours of the same name */
    STATS_BY_PERIOD = 8,       /* its live counts are kept apart by period (stats/period.h) */
    STATS_HISTOGRAM = 16,      /* see stats/histogram.h */
    STATS_NO_TOTALS = 32,      /* lanes keep no sums of it */
    STATS_ONLY_IN_LOGS = 64,   /* a snapshot for a dump leaves its nodes out, with all under them */
    STATS_ACROSS_PHASES = 128, /* with STATS_BY_PERIOD: only epochs cut it */
    STATS_HOLDS_PHASE = 256,   /* an entry gets the counts of the phase in its first counter */
    STATS_SUMS_CHILDREN = 512, /* lanes keep the totals of each node's children apart */
};

enum { STATS_TOP4_VALUES = 8, STATS_TOP4_CELLS = 5, STATS_MOST_COUNTERS = 1 << 16 };
enum { STATS_TUPLE_WORDS = 11, STATS_TUPLE_COUNTS = 4 * STATS_TUPLE_WORDS };

struct stats_counter {
    const char *name;
    const char *help;
    uint8_t unit;
    uint8_t merge;
    uint8_t span;
    uint8_t part;
    uint16_t link;
    uint16_t cell; /* its place within its part */
    uint8_t role;  /* what it means to readers (stats/schema/roles.h); it is never stored */
};

/* Constant once made, so any thread may read it. */
struct stats_class {
    const char *name;
    const char *help;
    const struct stats_counter *counters;
    uint32_t count;
    uint32_t flags;
    uint32_t part_cells[STATS_PARTS];
};

/* What an output shows for a value of a row. */
static inline uint64_t stats_shown(const struct stats_counter *counter, uint64_t value)
{
    return value - (counter->merge == STATS_MIN && value);
}

/* How many values of a row the top-4 table that starts at this counter takes; 0 if none does. */
static inline uint32_t stats_top4_length(const struct stats_counter *counter)
{
    if (counter->merge == STATS_TOP4_TUPLES)
        return STATS_TUPLE_COUNTS + 4;
    return counter->merge == STATS_TOP4 ? STATS_TOP4_VALUES : 0;
}

/* The class of roots: no name and no counters. */
extern const struct stats_class stats_root_class;

/* Whether units and rules are known and every link stays inside the row. */
bool stats_class_is_valid(const struct stats_class *cls);

/* Whether rows of the two can be merged: the same names, units and rules. */
bool stats_class_equal(const struct stats_class *a, const struct stats_class *b);

/* The index of the counter of this name, or -1. */
int stats_class_find(const struct stats_class *cls, const char *counter);

/* The one merge: folds row `from` into row `into`. A row of zeros changes nothing. */
void stats_merge(const struct stats_class *cls, uint64_t *into, const uint64_t *from);

#endif
