/* The pieces of Prometheus's text format that the two halves of /metrics share: metrics.c has the
 * collector's and the jobs' own series, and tally_metrics.c those of the tallies. */
#ifndef IOTREE_CLI_COLLECT_EXPOSITION_H
#define IOTREE_CLI_COLLECT_EXPOSITION_H

#include "base/clock.h"
#include "base/human.h"
#include "cli/collect/census.h"

#define STALL_HELP "time that the observer saw leads stall for I/O, summed over them"

static inline void add_family(struct buffer *out, const char *metric, const char *type,
                              const char *help, const char *more_help)
{
    buffer_format(out, "# HELP %s %s%s\n# TYPE %s %s\n", metric, help, more_help, metric, type);
}

static inline void add_value(struct buffer *out, uint64_t value, enum stats_unit unit)
{
    bool is_time = unit == STATS_DURATION || unit == STATS_TIME;

    buffer_add_char(out, ' ');
    buffer_add_unsigned(out, is_time ? value / NS_PER_SECOND : value);
    if (is_time) {
        buffer_add_char(out, '.');
        buffer_add_padded(out, value % NS_PER_SECOND, 9);
    }
    buffer_add_char(out, '\n');
}

/* As metrics_write. */
void tally_metrics_write(const struct census *census, uint64_t zeros_after_ns, struct buffer *out);

#endif
