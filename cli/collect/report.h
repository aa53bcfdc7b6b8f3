/* What a collector needs to know of one snapshot that it was sent. It has one user at a time. */
#ifndef IOTREE_CLI_COLLECT_REPORT_H
#define IOTREE_CLI_COLLECT_REPORT_H

#include "base/buffer.h"
#include "base/id_table.h"
#include "cli/collect/series.h"
#include "stats/schema/live.h"
#include "transport/datagram.h"

enum { DEEPEST_REPORT = 64, LONGEST_HOST = 64, LONGEST_ESCAPED_JOB = 512 };

/* Not one of the REFUSED_ counters. */
enum { ACCEPTED = COLLECTOR_SNAPSHOTS };

enum format { FORMAT_OURS, FORMAT_UCX, FORMATS };

/* All zeros is a new one. */
struct report {
    enum format format;
    uint64_t serial;
    const char *bytes; /* borrowed */
    size_t size;

    struct buffer job; /* escaped, and so UTF-8; for UCX, which names none, HOST:PID */
    char host[LONGEST_HOST + 1];
    uint64_t pid;
    uint64_t start_ns; /* this and the next two are 0 for UCX */
    uint64_t interval_ns;
    bool is_last;
    int64_t rank;

    struct id_table totals; /* by the number of their series */
    size_t refused_totals;
};

/* `last` is any fragment of the dump. Gives ACCEPTED, or a REFUSED_ counter. */
unsigned report_read(struct report *report, const struct fragment *last, const char *whole);

void report_free(struct report *report);

#endif
