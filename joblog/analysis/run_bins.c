#include "joblog/analysis/run_bins.h"

#include "base/clock.h"
#include "stats/schema/time_bins.h"
#include "stats/schema/waits.h"

#include <math.h>

void run_bins_spread(double *bins, const struct usage *usage, struct interval interval,
                     double seconds)
{
    double width = usage->run_seconds / RUN_BINS;

    if (seconds <= 0 || width <= 0)
        return;

    for (size_t i = (size_t)fmin(fmax(interval.start / width, 0), RUN_BINS);
         i < RUN_BINS && (double)i * width < interval.end; i++) {
        double start = fmax(interval.start, (double)i * width);
        double end = fmin(interval.end, (double)(i + 1) * width);

        bins[i] += seconds * ratio(fmax(end - start, 0), interval.end - interval.start);
    }
}

static double seconds_in(const struct stats_entry *entry, const struct stats_class *cls,
                         unsigned counter)
{
    return (double)stats_entry_value(entry, cls, counter) / NS_PER_SECOND;
}

void run_bins_add(double *bins, const struct usage *usage, const struct stats_entry *time_bins,
                  double factor)
{
    const struct stats_class *cls = &time_bins_class;
    double first = usage_seconds_at(usage, stats_entry_value(time_bins, cls, BINS_START));
    double last = usage_seconds_at(usage, stats_entry_value(time_bins, cls, BINS_END));
    double width = seconds_in(time_bins, cls, BINS_WIDTH);

    for (unsigned bin = 0; bin < TIME_BINS; bin++) {
        double start = first + bin * width;

        run_bins_spread(bins, usage, (struct interval){start, fmin(start + width, last)},
                        factor * seconds_in(time_bins, cls, BINS_00 + bin));
    }
}

void run_bins_add_waits(double *bins, const struct usage *usage, const struct stats_entry *waits,
                        unsigned counter, double factor)
{
    double start = usage_seconds_at(usage, stats_entry_value(waits, &waits_class, WAITS_START));
    double end = start + seconds_in(waits, &waits_class, WAITS_TOTAL);

    STATS_EACH_CHILD (child, waits) {
        if (stats_entry_is(child, &time_bins_class) &&
            strcmp(child->name, waits_class.counters[counter].name) == 0) {
            run_bins_add(bins, usage, child, factor);
            return;
        }
    }
    run_bins_spread(bins, usage, (struct interval){start, end},
                    factor * seconds_in(waits, &waits_class, counter));
}

double run_bins_sum(const double *bins)
{
    double sum = 0;

    for (size_t i = 0; i < RUN_BINS; i++)
        sum += bins[i];
    return sum;
}
