/* A message is a snapshot that a collector was sent, with all that the registry needs read out of
 * it. It has one user at a time. */
#ifndef IOTREE_CLI_COLLECT_MESSAGE_H
#define IOTREE_CLI_COLLECT_MESSAGE_H

#include "base/buffer.h"
#include "base/id_table.h"
#include "cli/collect/series.h"
#include "stats/schema/live.h"
#include "transport/datagram.h"

enum { DEEPEST_MESSAGE = 64, LONGEST_HOST = 64, LONGEST_ESCAPED_JOB = 512 };

/* Not one of the REFUSED_ counters. */
enum { ACCEPTED = COLLECTOR_SNAPSHOTS };

enum format { FORMAT_OURS, FORMAT_UCX, FORMATS };

/* A load, and then each kind's durations. Those are cumulative, as Prometheus has them: a bucket
 * counts the shorter calls too, and the last counts all. */
enum { MOUNT_VALUES = LIVE_LOAD_COUNTERS_COUNT + LIVE_KINDS * LIVE_DURATION_COUNTERS_COUNT };

static inline size_t durations_at(enum live_kind kind)
{
    return LIVE_LOAD_COUNTERS_COUNT + (size_t)kind * LIVE_DURATION_COUNTERS_COUNT;
}

/* A total that wrapped round would go down. */
static inline uint64_t sum_or_most(uint64_t a, uint64_t b)
{
    return a + b < b ? UINT64_MAX : a + b;
}

struct message_mount {
    const char *name;
    uint64_t values[MOUNT_VALUES];
};

/* All zeros is a new one. */
struct message {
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

    /* UCX tells none of these. The texts after the labels are escaped, and last until the next
     * message is read. */
    struct job_labels labels;
    const char *user;
    const char *app;
    const char *escaped_host;
    uint64_t stall_ns;
    struct buffer mounts; /* of struct message_mount, each with another name */

    struct stats_tree tree;
    struct buffer scratch;
};

/* `last` is any fragment of the dump. Gives ACCEPTED, or a REFUSED_ counter. */
unsigned message_read(struct message *message, const struct fragment *last, const char *whole);

void message_free(struct message *message);

#endif
