/* When some of a process's time was spent. Such a node is a child of the one that has the total,
 * and its name tells which total that is. Its bins get twice as wide whenever time outruns them.
 *
 * A log may hold an earlier and a later state of one node, and the later wins a merge. */
#ifndef IOTREE_STATS_SCHEMA_TIME_BINS_H
#define IOTREE_STATS_SCHEMA_TIME_BINS_H

#include "stats/schema/roles.h"

enum { TIME_BINS = 64 };

/* clang-format off */
#define TIME_BIN(X, n) X(BINS_##n, MAIN, DURATION, FOLLOWS, NONE, "")
#define EIGHT_TIME_BINS(X, n) \
    TIME_BIN(X, n##0) TIME_BIN(X, n##1) TIME_BIN(X, n##2) TIME_BIN(X, n##3) \
    TIME_BIN(X, n##4) TIME_BIN(X, n##5) TIME_BIN(X, n##6) TIME_BIN(X, n##7)

/* The bins are numbered in octal. */
#define TIME_BINS_COUNTERS(X) \
    X(BINS_TOTAL, MAIN, DURATION, ARG_MAX(BINS_START, BINS_77 - BINS_TOTAL), NONE, "the time in all bins") \
    X(BINS_START, MAIN, TIME,     FOLLOWS, NONE, "when the first bin begins") \
    X(BINS_END,   MAIN, TIME,     FOLLOWS, NONE, "when the last of that time ended") \
    X(BINS_WIDTH, MAIN, DURATION, FOLLOWS, NONE, "the length of each bin, which holds the time spent in it") \
    EIGHT_TIME_BINS(X, 0) EIGHT_TIME_BINS(X, 1) EIGHT_TIME_BINS(X, 2) EIGHT_TIME_BINS(X, 3) \
    EIGHT_TIME_BINS(X, 4) EIGHT_TIME_BINS(X, 5) EIGHT_TIME_BINS(X, 6) EIGHT_TIME_BINS(X, 7)
/* clang-format on */

STATS_DECLARE(time_bins_class, TIME_BINS_COUNTERS);

/* Adds a stretch of time to a row, which has one writer at a time. The bins begin with the first
 * stretch, unless BINS_START was set before; a stretch that begins earlier is moved there. */
void time_bins_add(uint64_t *row, uint64_t end_unix_ns, uint64_t ns);

#endif
