/* How jobs and senders enter and leave a registry. Only registry.c uses this. */
#ifndef IOTREE_CLI_COLLECT_MEMBERS_H
#define IOTREE_CLI_COLLECT_MEMBERS_H

#include "cli/collect/registry.h"

/* With a `start_ns` of 0, the key of the process. */
uint64_t sender_key(const char *host, uint64_t pid, uint64_t start_ns);

/* Both may drop others that have ended, to make room. NULL if there is none. A new sender is
 * running, and the caller gives it a job at once. */
struct job *job_named(struct registry *registry, const char *name);
struct sender *sender_add(struct registry *registry, const struct report *report);

/* Drops the sender that ended first; false if all are running. */
bool senders_make_room(struct registry *registry);

/* The job that it leaves keeps its totals, but goes if it never had another sender. */
void sender_move(struct registry *registry, struct sender *sender, struct job *job);

void sender_set_state(struct registry *registry, struct sender *sender, enum live_state state);

/* It takes over the snapshot, which may be NULL. */
void sender_set_snapshot(struct registry *registry, struct sender *sender, enum format format,
                         struct snapshot *snapshot);

/* Its later snapshots are refused, since its job would count them anew. */
void sender_drop(struct registry *registry, struct sender *sender);

/* With its senders. */
void job_drop(struct registry *registry, struct job *job);

#endif
