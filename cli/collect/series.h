/* Numbers each distinct counter that senders have, and names it for Prometheus. One thread adds
 * series; any may read those whose numbers it was handed. */
#ifndef IOTREE_CLI_COLLECT_SERIES_H
#define IOTREE_CLI_COLLECT_SERIES_H

#include "base/buffer.h"
#include "stats/class.h"

enum { MOST_SERIES = 16384, LONGEST_SERIES_NAME = 255 };

/* Which part of a job's entry a total is in. */
enum scope { SCOPE_TOTALS, SCOPE_SYSTEM, SCOPE_UCX, SCOPES };

struct series {
    enum scope scope;
    bool is_foreign;
    enum stats_unit unit;
    const char *class_name;
    const char *counter_name;
    const char *metric; /* its name for Prometheus */
    const char *labels; /* that tell it from others of that name, each after a comma */
};

/* Numbers the series that every job shows even while they are zero, since Prometheus's rate() knows
 * no rise up to a series's first value. They are the calls, bytes and times of POSIX, stdio and
 * MPI-IO. It is called before any other series is numbered. */
void series_start(void);

/* How many those are. They have the first numbers. */
uint32_t series_standing_count(void);

/* From 0; -1 past the limits. */
int series_number(enum scope scope, const struct stats_class *cls, uint32_t counter);

const struct series *series_at(uint32_t number);

/* With its quotes. `text` has been through escape_line. */
void metric_add_label_value(struct buffer *out, const char *text);

/* Adds `start`, and then the same for any text. */
void metric_add_label(struct buffer *out, const char *start, const char *value);

#endif
