#include "cli/collect/members.h"

#include "base/hash.h"

#include <stdlib.h>

/* How many of the least lately heard jobs are tried when one must go. */
enum { JOBS_TRIED = 64 };

void snapshot_hold(struct snapshot *snapshot)
{
    if (snapshot)
        __atomic_fetch_add(&snapshot->holders, 1, __ATOMIC_RELAXED);
}

void snapshot_release(struct snapshot *snapshot)
{
    if (snapshot && __atomic_sub_fetch(&snapshot->holders, 1, __ATOMIC_ACQ_REL) == 0)
        free(snapshot);
}

uint64_t sender_key(const char *host, uint64_t pid, uint64_t start_ns)
{
    return hash_mix(hash_mix(hash_bytes(0, host, strlen(host)), pid), start_ns);
}

void sender_set_snapshot(struct registry *registry, struct sender *sender, enum format format,
                         struct snapshot *snapshot)
{
    struct snapshot **held = &sender->facts.snapshots[format];

    registry->held_bytes += (snapshot ? snapshot->size : 0) - (*held ? (*held)->size : 0);
    snapshot_release(*held);
    *held = snapshot;
}

void sender_set_state(struct registry *registry, struct sender *sender, enum live_state state)
{
    sender->job->processes[sender->facts.state]--;
    sender->job->processes[state]++;
    sender->facts.state = state;
    ucs_list_del(&sender->in_state);
    ucs_list_add_tail(&registry->senders[state], &sender->in_state);
}

static void free_sender(struct registry *registry, struct sender *sender)
{
    const struct sender_facts *facts = &sender->facts;

    number_map_remove(&registry->programs, sender_key(facts->host, facts->pid, facts->start_ns),
                      sender);
    number_map_remove(&registry->processes, sender_key(facts->host, facts->pid, 0), sender);
    for (enum format format = 0; format < FORMATS; format++)
        sender_set_snapshot(registry, sender, format, NULL);

    ucs_list_del(&sender->in_job);
    ucs_list_del(&sender->in_state);
    registry->sender_count--;
    registry->held_bytes -= sender->totals.count * sizeof(struct sum);
    free(sender->totals.items);
    free(sender);
}

void sender_drop(struct registry *registry, struct sender *sender)
{
    const struct sender_facts *facts = &sender->facts;
    uint64_t *key = &registry->dropped_keys[registry->dropped_count++ % REMEMBERED_SENDERS];

    number_map_remove(&registry->dropped, *key, key);
    *key = sender_key(facts->host, facts->pid, facts->start_ns);
    number_map_put(&registry->dropped, *key, key);
    free_sender(registry, sender);
}

bool senders_make_room(struct registry *registry)
{
    ucs_list_link_t *ended = &registry->senders[LIVE_FINISHED];

    if (ucs_list_is_empty(ended))
        ended = &registry->senders[LIVE_SILENT];
    if (ucs_list_is_empty(ended))
        return false;

    sender_drop(registry, ucs_list_head(ended, struct sender, in_state));
    return true;
}

struct sender *sender_add(struct registry *registry, const struct report *report)
{
    if (registry->sender_count >= registry->rules.most_senders && !senders_make_room(registry))
        return NULL;

    struct sender *sender = calloc(1, sizeof *sender);
    if (!sender)
        return NULL;

    sender->facts = (struct sender_facts){.state = LIVE_RUNNING, .pid = report->pid, .rank = -1};
    memcpy(sender->facts.host, report->host, sizeof report->host);
    ucs_list_head_init(&sender->in_job);
    ucs_list_add_tail(&registry->senders[LIVE_RUNNING], &sender->in_state);
    registry->sender_count++;
    return sender;
}

void job_drop(struct registry *registry, struct job *job)
{
    struct sender *sender;
    struct sender *next;

    ucs_list_for_each_safe(sender, next, &job->senders, in_job)
    {
        free_sender(registry, sender);
    }

    number_map_remove(&registry->jobs_by_name, job->key, job);
    ucs_list_del(&job->link);
    registry->job_count--;
    registry->label_sets -= job->totals.count;
    free(job->totals.items);
    free(job);
}

static bool make_room_for_job(struct registry *registry)
{
    size_t tried = 0;
    struct job *job;

    ucs_list_for_each(job, &registry->jobs, link)
    {
        if (job->processes[LIVE_RUNNING] == 0) {
            job_drop(registry, job);
            return true;
        }
        if (++tried == JOBS_TRIED)
            break;
    }
    return false;
}

struct job *job_named(struct registry *registry, const char *name)
{
    size_t size = strlen(name) + 1;
    uint64_t key = hash_bytes(0, name, size);
    struct job *job = number_map_get(&registry->jobs_by_name, key);

    if (job)
        return job;
    if (registry->job_count == MOST_JOBS && !make_room_for_job(registry))
        return NULL;

    job = calloc(1, sizeof *job + size);
    if (!job || !number_map_put(&registry->jobs_by_name, key, job)) {
        free(job);
        return NULL;
    }

    job->key = key;
    memcpy(job->name, name, size);
    ucs_list_head_init(&job->senders);
    ucs_list_add_tail(&registry->jobs, &job->link);
    registry->job_count++;
    return job;
}

static bool never_had_senders(const struct job *job)
{
    return !job->processes[LIVE_RUNNING] && !job->processes[LIVE_FINISHED] &&
           !job->processes[LIVE_SILENT];
}

void sender_move(struct registry *registry, struct sender *sender, struct job *job)
{
    struct job *left = sender->job;

    ucs_list_del(&sender->in_job);
    ucs_list_add_tail(&job->senders, &sender->in_job);
    job->processes[sender->facts.state]++;
    sender->job = job;
    if (!left)
        return;

    left->processes[sender->facts.state]--;
    if (never_had_senders(left))
        job_drop(registry, left);
}
