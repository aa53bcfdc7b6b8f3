#include "stats/schema/time_bins.h"

#include "base/clock.h"

#define FIRST_WIDTH_NS (10 * NS_PER_MS)

STATS_DEFINE(time_bins_class, TIME_BINS_COUNTERS, "time_bins",
             STATS_NAMED_BY_TEXT | STATS_NO_TOTALS | STATS_ONLY_IN_LOGS,
             "when some of a process's time was spent");

static void widen(uint64_t *row)
{
    uint64_t *bins = &row[BINS_00];

    for (size_t i = 0; i < TIME_BINS; i++)
        bins[i] = i < TIME_BINS / 2 ? bins[2 * i] + bins[2 * i + 1] : 0;
    row[BINS_WIDTH] *= 2;
}

void time_bins_add(uint64_t *row, uint64_t end_unix_ns, uint64_t ns)
{
    if (ns == 0 || ns > end_unix_ns)
        return;

    row[BINS_START] = row[BINS_START] ? row[BINS_START] : end_unix_ns - ns;
    row[BINS_WIDTH] = MAX(row[BINS_WIDTH], FIRST_WIDTH_NS);

    uint64_t end = MAX(end_unix_ns, row[BINS_START] + ns) - row[BINS_START];

    while ((end - 1) / TIME_BINS >= row[BINS_WIDTH])
        widen(row);

    for (uint64_t width = row[BINS_WIDTH], at = end - ns; at < end;) {
        uint64_t part = MIN(end - at, width - at % width);

        row[BINS_00 + at / width] += part;
        at += part;
    }
    row[BINS_END] = MAX(row[BINS_END], row[BINS_START] + end);
    row[BINS_TOTAL] += ns;
}
