/* A registry's jobs and senders, for the files that keep it: registry.c lets them come and go,
 * totals.c adds up what they send, and census.c copies them. All need its lock held. */
#ifndef IOTREE_CLI_COLLECT_MEMBERS_H
#define IOTREE_CLI_COLLECT_MEMBERS_H

#include "cli/collect/registry.h"

struct job {
    ucs_list_link_t link; /* least lately heard first */
    ucs_list_link_t senders;
    uint64_t key;
    uint64_t row[JOB_COUNTERS_COUNT]; /* but for its state; it counts dropped senders too */
    uint64_t born_steady_ns;
    uint64_t heard_steady_ns;
    struct job_labels labels;
    struct id_table totals; /* by series */
    struct tally_table loads;
    char name[];
};

struct sender {
    ucs_list_link_t in_job;
    ucs_list_link_t in_state; /* longest in that state first */
    struct job *job;
    struct sender_facts facts;
    uint64_t heard_steady_ns;
    uint64_t interval_ns;
    uint64_t serials[FORMATS];

    /* The highest values that it has reported. */
    struct id_table totals; /* by series */
    struct sender_mount *mounts;
    uint64_t stall_ns;
};

/* Gives the sender's job, and the tallies of its user, host and mounts, what a message adds. */
void totals_take(struct registry *registry, struct sender *sender, const struct message *message);

/* Gives the job that a sender has just moved to all that it has counted. */
void totals_bring_along(struct registry *registry, const struct sender *sender);

void totals_free_of_sender(struct registry *registry, struct sender *sender);
void totals_free_of_job(struct registry *registry, struct job *job);

#endif
