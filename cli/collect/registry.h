/* The jobs and senders that a collector knows. Its users hold `lock`.
 *
 * The intake (intake.h) reads each snapshot into a message (message.h), which adds to the totals of
 * its job and to the tallies (tally.h) of its user, host and mounts. The server (http.h) copies the
 * registry into a census (census.h), and makes its answers from that. */
#ifndef IOTREE_CLI_COLLECT_REGISTRY_H
#define IOTREE_CLI_COLLECT_REGISTRY_H

#include "base/id_table.h"
#include "cli/collect/message.h"
#include "cli/collect/tally.h"

#include <pthread.h>
#include <ucs/datastruct/list.h>

enum {
    MOST_JOBS = 16384,
    MOST_MOUNTS_OF_JOB = 32,
    MOST_LABEL_SETS = 1 << 20,    /* totals, over all jobs */
    MOST_HELD_BYTES = 256 << 20,  /* senders' latest snapshots and totals */
    REMEMBERED_SENDERS = 1 << 18, /* dropped ones, whose counts must not be added again */
};

/* The bytes of a dump, which never change. The last holder frees them, with or without the lock. */
struct snapshot {
    uint32_t holders;
    size_t size;
    char bytes[];
};

void snapshot_release(struct snapshot *snapshot);

struct sender_facts {
    enum live_state state;
    char host[LONGEST_HOST + 1];
    uint64_t pid;
    int64_t rank;
    uint64_t start_ns; /* 0 while only UCX has spoken for it */
    uint64_t heard_unix_ns;
    struct snapshot *snapshots[FORMATS]; /* none once it has been silent for long */
};

struct registry_rules {
    uint64_t silence_ns;
    uint64_t keep_ns;
    uint64_t keep_jobs_ns;
    uint64_t most_senders;
    uint64_t most_tallies; /* in each family */
};

struct registry {
    pthread_mutex_t lock;
    struct registry_rules rules;
    uint64_t counts[COLLECTOR_COUNTERS_COUNT];

    ucs_list_link_t jobs;
    ucs_list_link_t senders[LIVE_STATES];
    struct id_table jobs_by_name;
    struct id_table programs;  /* senders by host, pid and start */
    struct id_table processes; /* the latest of each host and pid */
    struct id_table dropped;
    uint64_t *dropped_keys; /* a ring */
    size_t dropped_count;
    struct tally_table tallies[JOB_LOADS];

    size_t job_count;
    size_t sender_count;
    size_t label_sets;
    size_t held_bytes;
};

/* False without memory. */
bool registry_start(struct registry *registry, struct registry_rules rules);
void registry_free(struct registry *registry);

/* Gives ACCEPTED, or a REFUSED_ counter. */
unsigned registry_take(struct registry *registry, const struct message *message);

/* Marks the senders that have fallen silent, and drops what has been kept long enough. */
void registry_sweep(struct registry *registry);

#endif
