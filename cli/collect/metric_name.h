/* How counters and users' text are spelt for Prometheus. */
#ifndef IOTREE_CLI_COLLECT_METRIC_NAME_H
#define IOTREE_CLI_COLLECT_METRIC_NAME_H

#include "base/buffer.h"
#include "cli/collect/series.h"

/* Adds the series's `metric` and `labels`, from its other members. */
void metric_name(const struct series *series, struct buffer *metric, struct buffer *labels);

/* Lower-case words joined by underscores, each after one. */
void metric_add_words(struct buffer *out, const char *text);

/* With its quotes. `text` has been through escape_line. */
void metric_add_label_value(struct buffer *out, const char *text);

#endif
