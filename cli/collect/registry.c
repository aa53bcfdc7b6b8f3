#include "cli/collect/registry.h"

#include "base/clock.h"
#include "base/hash.h"
#include "cli/collect/members.h"

#include <stdlib.h>

/* How many of the least lately heard jobs are tried when one must go. */
enum { JOBS_TRIED = 64 };

/* Half an interval more than the snapshots that may be lost in a row. */
#define SILENT_INTERVALS 3.5

_Static_assert(JOB_RUNNING + LIVE_SILENT == JOB_SILENT,
               "a job counts its senders in the order of states");

/* False without memory. */
static bool enlist(struct id_table *table, uint64_t key, void *member)
{
    union id_value *place = id_table_place(table, key);

    if (place)
        place->pointer = member;
    return place != NULL;
}

/* A later member may have taken over the key, and then keeps it. */
static void unlist(struct id_table *table, uint64_t key, const void *member)
{
    if (id_table_get(table, key).pointer == member)
        id_table_remove(table, key);
}

void snapshot_release(struct snapshot *snapshot)
{
    if (snapshot && __atomic_sub_fetch(&snapshot->holders, 1, __ATOMIC_ACQ_REL) == 0)
        free(snapshot);
}

/* With a `start_ns` of 0, the key of the process. */
static uint64_t sender_key(const char *host, uint64_t pid, uint64_t start_ns)
{
    return hash_mix(hash_mix(hash_text(0, host), pid), start_ns);
}

/* It takes over the snapshot, which may be NULL. */
static void sender_set_snapshot(struct registry *registry, struct sender *sender,
                                enum format format, struct snapshot *snapshot)
{
    struct snapshot **held = &sender->facts.snapshots[format];

    registry->held_bytes += (snapshot ? snapshot->size : 0) - (*held ? (*held)->size : 0);
    snapshot_release(*held);
    *held = snapshot;
}

static void sender_set_state(struct registry *registry, struct sender *sender,
                             enum live_state state)
{
    sender->job->row[JOB_RUNNING + sender->facts.state]--;
    sender->job->row[JOB_RUNNING + state]++;
    sender->facts.state = state;
    ucs_list_del(&sender->in_state);
    ucs_list_add_tail(&registry->senders[state], &sender->in_state);
}

static void free_sender(struct registry *registry, struct sender *sender)
{
    const struct sender_facts *facts = &sender->facts;

    unlist(&registry->programs, sender_key(facts->host, facts->pid, facts->start_ns), sender);
    unlist(&registry->processes, sender_key(facts->host, facts->pid, 0), sender);
    for (enum format format = 0; format < FORMATS; format++)
        sender_set_snapshot(registry, sender, format, NULL);

    ucs_list_del(&sender->in_job);
    ucs_list_del(&sender->in_state);
    registry->sender_count--;
    totals_free_of_sender(registry, sender);
    free(sender);
}

/* Its later snapshots are refused, since its job would count them anew. */
static void sender_drop(struct registry *registry, struct sender *sender)
{
    const struct sender_facts *facts = &sender->facts;
    uint64_t *key = &registry->dropped_keys[registry->dropped_count++ % REMEMBERED_SENDERS];

    unlist(&registry->dropped, *key, key);
    *key = sender_key(facts->host, facts->pid, facts->start_ns);
    enlist(&registry->dropped, *key, key);
    free_sender(registry, sender);
}

/* Drops the sender that ended first; false if all are running. */
static bool senders_make_room(struct registry *registry)
{
    ucs_list_link_t *ended = &registry->senders[LIVE_FINISHED];

    if (ucs_list_is_empty(ended))
        ended = &registry->senders[LIVE_SILENT];
    if (ucs_list_is_empty(ended))
        return false;

    sender_drop(registry, ucs_list_head(ended, struct sender, in_state));
    return true;
}

/* A new sender is running, and the caller gives it a job at once. NULL if there is no room. */
static struct sender *sender_add(struct registry *registry, const struct message *message)
{
    if (registry->sender_count >= registry->rules.most_senders && !senders_make_room(registry))
        return NULL;

    struct sender *sender = calloc(1, sizeof *sender);
    if (!sender)
        return NULL;

    sender->facts = (struct sender_facts){.state = LIVE_RUNNING, .pid = message->pid, .rank = -1};
    memcpy(sender->facts.host, message->host, sizeof message->host);
    ucs_list_head_init(&sender->in_job);
    ucs_list_add_tail(&registry->senders[LIVE_RUNNING], &sender->in_state);
    registry->sender_count++;
    return sender;
}

static void job_drop(struct registry *registry, struct job *job)
{
    struct sender *sender;
    struct sender *next;

    ucs_list_for_each_safe (sender, next, &job->senders, in_job)
        free_sender(registry, sender);

    unlist(&registry->jobs_by_name, job->key, job);
    ucs_list_del(&job->link);
    registry->job_count--;
    totals_free_of_job(registry, job);
    free(job);
}

static bool make_room_for_job(struct registry *registry)
{
    size_t tried = 0;
    struct job *job;

    ucs_list_for_each (job, &registry->jobs, link) {
        if (job->row[JOB_RUNNING] == 0) {
            job_drop(registry, job);
            return true;
        }
        if (++tried == JOBS_TRIED)
            break;
    }
    return false;
}

/* It may drop a job that has ended, to make room. NULL if there is none. */
static struct job *job_named(struct registry *registry, const char *name)
{
    size_t size = strlen(name) + 1;
    uint64_t key = hash_bytes(0, name, size);
    struct job *job = id_table_get(&registry->jobs_by_name, key).pointer;

    if (job)
        return job;
    if (registry->job_count == MOST_JOBS && !make_room_for_job(registry))
        return NULL;

    job = calloc(1, sizeof *job + size);
    if (!job || !enlist(&registry->jobs_by_name, key, job)) {
        free(job);
        return NULL;
    }

    job->key = key;
    job->born_steady_ns = clock_steady_ns();
    tally_table_start(&job->loads, JOB_LOADS);
    memcpy(job->name, name, size);
    ucs_list_head_init(&job->senders);
    ucs_list_add_tail(&registry->jobs, &job->link);
    registry->job_count++;
    return job;
}

static bool never_had_senders(const struct job *job)
{
    return !job->row[JOB_RUNNING] && !job->row[JOB_FINISHED] && !job->row[JOB_SILENT];
}

/* The job that it leaves keeps its totals, but goes if it never had another sender. */
static void sender_move(struct registry *registry, struct sender *sender, struct job *job)
{
    struct job *left = sender->job;

    ucs_list_del(&sender->in_job);
    ucs_list_add_tail(&job->senders, &sender->in_job);
    job->row[JOB_RUNNING + sender->facts.state]++;
    sender->job = job;
    if (!left)
        return;

    left->row[JOB_RUNNING + sender->facts.state]--;
    if (never_had_senders(left))
        job_drop(registry, left);
}

bool registry_start(struct registry *registry, struct registry_rules rules)
{
    *registry = (struct registry){.lock = PTHREAD_MUTEX_INITIALIZER, .rules = rules};
    ucs_list_head_init(&registry->jobs);
    for (enum live_state state = 0; state < LIVE_STATES; state++)
        ucs_list_head_init(&registry->senders[state]);
    for (enum family family = 0; family < JOB_LOADS; family++)
        tally_table_start(&registry->tallies[family], family);

    registry->dropped_keys = calloc(REMEMBERED_SENDERS, sizeof *registry->dropped_keys);
    return registry->dropped_keys != NULL;
}

void registry_free(struct registry *registry)
{
    struct job *job;
    struct job *next;

    ucs_list_for_each_safe (job, next, &registry->jobs, link)
        job_drop(registry, job);
    for (enum family family = 0; family < JOB_LOADS; family++)
        tally_table_free(&registry->tallies[family]);

    id_table_free(&registry->jobs_by_name);
    id_table_free(&registry->programs);
    id_table_free(&registry->processes);
    id_table_free(&registry->dropped);
    free(registry->dropped_keys);
}

/* UCX knows no start, so it speaks for the latest program of its process, and may speak first. */
static struct sender *find_sender(const struct registry *registry, const struct message *message)
{
    struct sender *sender = id_table_get(&registry->programs,
                                         sender_key(message->host, message->pid, message->start_ns))
                                .pointer;

    if (sender)
        return sender;

    sender = id_table_get(&registry->processes, sender_key(message->host, message->pid, 0)).pointer;
    return sender && (message->format == FORMAT_UCX || !sender->facts.start_ns) ? sender : NULL;
}

static void index_sender(struct registry *registry, struct sender *sender, uint64_t start_ns)
{
    struct sender_facts *facts = &sender->facts;
    uint64_t process = sender_key(facts->host, facts->pid, 0);
    const struct sender *latest = id_table_get(&registry->processes, process).pointer;

    facts->start_ns = start_ns;
    if (start_ns)
        enlist(&registry->programs, sender_key(facts->host, facts->pid, start_ns), sender);
    if (!latest || latest->facts.start_ns < start_ns)
        enlist(&registry->processes, process, sender);
}

/* A rank may learn its job's name only in MPI_Init, and brings along what it has counted. */
static bool join_job(struct registry *registry, struct sender *sender, const char *name)
{
    struct job *job = job_named(registry, name);

    if (!job)
        return false;

    sender_move(registry, sender, job);
    totals_bring_along(registry, sender);
    return true;
}

static struct sender *enter(struct registry *registry, const struct message *message)
{
    struct job *job = job_named(registry, message->job.bytes);
    struct sender *sender = job ? sender_add(registry, message) : NULL;

    if (sender) {
        sender_move(registry, sender, job);
        index_sender(registry, sender, message->start_ns);
    } else if (job && !job->heard_steady_ns) {
        job_drop(registry, job);
    }
    return sender;
}

static void note_arrival(struct registry *registry, struct sender *sender,
                         const struct message *message)
{
    struct job *job = sender->job;

    sender->serials[message->format] = message->serial;
    sender->heard_steady_ns = job->heard_steady_ns = clock_steady_ns();
    sender->facts.heard_unix_ns = job->row[JOB_HEARD] = clock_unix_ns();
    ucs_list_del(&job->link);
    ucs_list_add_tail(&registry->jobs, &job->link);

    if (message->format == FORMAT_OURS) {
        sender->facts.rank = message->rank;
        sender->interval_ns = message->interval_ns;
        if (!job->row[JOB_START] || message->start_ns < job->row[JOB_START])
            job->row[JOB_START] = message->start_ns;
    }
    if (!*job->labels.texts[LABEL_USER]) {
        job->labels = message->labels;
        *job->labels.texts[LABEL_STEP] = '\0';
    }
    if (message->format == FORMAT_OURS || sender->facts.state != LIVE_FINISHED)
        sender_set_state(registry, sender, message->is_last ? LIVE_FINISHED : LIVE_RUNNING);
}

/* Sets `found`, unless it gives a REFUSED_ counter. */
static unsigned admit(struct registry *registry, const struct message *message,
                      struct sender **found)
{
    struct sender *sender = *found = find_sender(registry, message);
    uint64_t key = sender_key(message->host, message->pid, message->start_ns);

    if ((!sender || !sender->facts.start_ns) && id_table_get(&registry->dropped, key).pointer)
        return REFUSED_STALE;
    if (sender && message->serial <= sender->serials[message->format] &&
        sender->serials[message->format])
        return message->serial < sender->serials[message->format] ? REFUSED_STALE
                                                                  : REFUSED_REPEATED;

    const struct snapshot *replaced = sender ? sender->facts.snapshots[message->format] : NULL;

    if (registry->held_bytes + message->size - (replaced ? replaced->size : 0) > MOST_HELD_BYTES)
        return REFUSED_FULL;
    if (!sender)
        return (*found = enter(registry, message)) ? ACCEPTED : REFUSED_FULL;
    if (message->format == FORMAT_UCX)
        return ACCEPTED;

    if (!sender->facts.start_ns)
        index_sender(registry, sender, message->start_ns);
    if (strcmp(sender->job->name, message->job.bytes) == 0)
        return ACCEPTED;

    /* Making room for the new job must not drop the old one under it. */
    sender_set_state(registry, sender, LIVE_RUNNING);
    return join_job(registry, sender, message->job.bytes) ? ACCEPTED : REFUSED_FULL;
}

unsigned registry_take(struct registry *registry, const struct message *message)
{
    while (registry->held_bytes + message->size > MOST_HELD_BYTES && senders_make_room(registry))
        continue;

    struct snapshot *snapshot = malloc(sizeof *snapshot + message->size);
    struct sender *sender = NULL;
    unsigned verdict = snapshot ? admit(registry, message, &sender) : REFUSED_FULL;

    if (verdict != ACCEPTED) {
        free(snapshot);
        return verdict;
    }

    *snapshot = (struct snapshot){.holders = 1, .size = message->size};
    memcpy(snapshot->bytes, message->bytes, message->size);
    sender_set_snapshot(registry, sender, message->format, snapshot);
    totals_take(registry, sender, message);
    note_arrival(registry, sender, message);
    registry->counts[REFUSED_SERIES] += message->refused_totals;
    return ACCEPTED;
}

/* One that is silent may only be stopped, so its totals stay for as long as its job does. */
static void age_sender(struct registry *registry, struct sender *sender, uint64_t quiet_ns)
{
    const struct registry_rules *rules = &registry->rules;
    double expected_ns = SILENT_INTERVALS * (double)sender->interval_ns;

    if (sender->facts.state == LIVE_RUNNING) {
        if (quiet_ns > rules->silence_ns && (double)quiet_ns > expected_ns)
            sender_set_state(registry, sender, LIVE_SILENT);
    } else if (quiet_ns > rules->keep_ns && sender->facts.state == LIVE_FINISHED) {
        sender_drop(registry, sender);
    } else if (quiet_ns > rules->keep_ns) {
        for (enum format format = 0; format < FORMATS; format++)
            sender_set_snapshot(registry, sender, format, NULL);
    }
}

void registry_sweep(struct registry *registry)
{
    uint64_t now = clock_steady_ns();
    struct job *job;
    struct job *next_job;

    ucs_list_for_each_safe (job, next_job, &registry->jobs, link) {
        struct sender *sender;
        struct sender *next;

        ucs_list_for_each_safe (sender, next, &job->senders, in_job)
            age_sender(registry, sender, now - sender->heard_steady_ns);
        if (!job->row[JOB_RUNNING] && now - job->heard_steady_ns > registry->rules.keep_jobs_ns)
            job_drop(registry, job);
    }
}
