#include "cli/collect/members.h"

#include "base/clock.h"

#include <stdlib.h>

/* Half an interval more than the snapshots that may be lost in a row. */
#define SILENT_INTERVALS 3.5

bool registry_start(struct registry *registry, struct registry_rules rules)
{
    *registry = (struct registry){.lock = PTHREAD_MUTEX_INITIALIZER, .rules = rules};
    ucs_list_head_init(&registry->jobs);
    for (enum live_state state = 0; state < LIVE_STATES; state++)
        ucs_list_head_init(&registry->senders[state]);

    registry->dropped_keys = calloc(REMEMBERED_SENDERS, sizeof *registry->dropped_keys);
    return registry->dropped_keys != NULL;
}

void registry_free(struct registry *registry)
{
    while (!ucs_list_is_empty(&registry->jobs))
        job_drop(registry, ucs_list_head(&registry->jobs, struct job, link));

    number_map_free(&registry->jobs_by_name);
    number_map_free(&registry->programs);
    number_map_free(&registry->processes);
    number_map_free(&registry->dropped);
    free(registry->dropped_keys);
}

/* UCX knows no start, so it speaks for the latest program of its process, and may speak first. */
static struct sender *find_sender(const struct registry *registry, const struct report *report)
{
    struct sender *sender = number_map_get(&registry->programs,
                                           sender_key(report->host, report->pid, report->start_ns));

    if (sender)
        return sender;

    sender = number_map_get(&registry->processes, sender_key(report->host, report->pid, 0));
    return sender && (report->format == FORMAT_UCX || !sender->facts.start_ns) ? sender : NULL;
}

static void index_sender(struct registry *registry, struct sender *sender, uint64_t start_ns)
{
    struct sender_facts *facts = &sender->facts;
    uint64_t process = sender_key(facts->host, facts->pid, 0);
    const struct sender *latest = number_map_get(&registry->processes, process);

    facts->start_ns = start_ns;
    if (start_ns)
        number_map_put(&registry->programs, sender_key(facts->host, facts->pid, start_ns), sender);
    if (!latest || latest->facts.start_ns < start_ns)
        number_map_put(&registry->processes, process, sender);
}

static bool add_to_job(struct registry *registry, struct job *job, uint32_t series, uint64_t amount)
{
    uint32_t count = job->totals.count;
    uint64_t *total = sums_find(&job->totals, series, registry->label_sets < MOST_LABEL_SETS);

    registry->label_sets += job->totals.count - count;
    if (total)
        *total = *total + amount < amount ? UINT64_MAX : *total + amount;
    else
        registry->counts[REFUSED_SERIES]++;
    return total != NULL;
}

static void raise_totals(struct registry *registry, struct sender *sender,
                         const struct sums *reported)
{
    uint32_t count = sender->totals.count;

    for (uint32_t i = 0; i < reported->count; i++) {
        struct sum sum = reported->items[i];
        uint64_t *highest = sums_find(&sender->totals, sum.series, true);

        if (highest && sum.value > *highest &&
            add_to_job(registry, sender->job, sum.series, sum.value - *highest))
            *highest = sum.value;
    }
    registry->held_bytes += (sender->totals.count - count) * sizeof(struct sum);
}

/* A rank may learn its job's name only in MPI_Init, and brings along what it has counted. */
static bool join_job(struct registry *registry, struct sender *sender, const char *name)
{
    struct job *job = job_named(registry, name);

    if (!job)
        return false;

    sender_move(registry, sender, job);
    for (uint32_t i = 0; i < sender->totals.count; i++)
        add_to_job(registry, job, sender->totals.items[i].series, sender->totals.items[i].value);
    return true;
}

static struct sender *enter(struct registry *registry, const struct report *report)
{
    struct job *job = job_named(registry, report->job.bytes);
    struct sender *sender = job ? sender_add(registry, report) : NULL;

    if (sender) {
        sender_move(registry, sender, job);
        index_sender(registry, sender, report->start_ns);
    } else if (job && !job->heard_steady_ns) {
        job_drop(registry, job);
    }
    return sender;
}

static void note_arrival(struct registry *registry, struct sender *sender,
                         const struct report *report)
{
    struct job *job = sender->job;

    sender->serials[report->format] = report->serial;
    sender->heard_steady_ns = job->heard_steady_ns = clock_steady_ns();
    sender->facts.heard_unix_ns = job->heard_unix_ns = clock_unix_ns();
    ucs_list_del(&job->link);
    ucs_list_add_tail(&registry->jobs, &job->link);

    if (report->format == FORMAT_OURS) {
        sender->facts.rank = report->rank;
        sender->interval_ns = report->interval_ns;
        if (!job->start_ns || report->start_ns < job->start_ns)
            job->start_ns = report->start_ns;
    }
    if (report->format == FORMAT_OURS || sender->facts.state != LIVE_FINISHED)
        sender_set_state(registry, sender, report->is_last ? LIVE_FINISHED : LIVE_RUNNING);
}

/* Sets `found`, unless it gives a REFUSED_ counter. */
static unsigned admit(struct registry *registry, const struct report *report, struct sender **found)
{
    struct sender *sender = *found = find_sender(registry, report);
    uint64_t key = sender_key(report->host, report->pid, report->start_ns);

    if ((!sender || !sender->facts.start_ns) && number_map_get(&registry->dropped, key))
        return REFUSED_STALE;
    if (sender && report->serial <= sender->serials[report->format] &&
        sender->serials[report->format])
        return report->serial < sender->serials[report->format] ? REFUSED_STALE : REFUSED_REPEATED;

    const struct snapshot *replaced = sender ? sender->facts.snapshots[report->format] : NULL;

    if (registry->held_bytes + report->size - (replaced ? replaced->size : 0) > MOST_HELD_BYTES)
        return REFUSED_FULL;
    if (!sender)
        return (*found = enter(registry, report)) ? ACCEPTED : REFUSED_FULL;
    if (report->format == FORMAT_UCX)
        return ACCEPTED;

    if (!sender->facts.start_ns)
        index_sender(registry, sender, report->start_ns);
    if (strcmp(sender->job->name, report->job.bytes) == 0)
        return ACCEPTED;

    /* Making room for the new job must not drop the old one under it. */
    sender_set_state(registry, sender, LIVE_RUNNING);
    return join_job(registry, sender, report->job.bytes) ? ACCEPTED : REFUSED_FULL;
}

unsigned registry_take(struct registry *registry, const struct report *report)
{
    while (registry->held_bytes + report->size > MOST_HELD_BYTES && senders_make_room(registry))
        continue;

    struct snapshot *snapshot = malloc(sizeof *snapshot + report->size);
    struct sender *sender = NULL;
    unsigned verdict = snapshot ? admit(registry, report, &sender) : REFUSED_FULL;

    if (verdict != ACCEPTED) {
        free(snapshot);
        return verdict;
    }

    *snapshot = (struct snapshot){.holders = 1, .size = report->size};
    memcpy(snapshot->bytes, report->bytes, report->size);
    sender_set_snapshot(registry, sender, report->format, snapshot);
    raise_totals(registry, sender, &report->totals);
    note_arrival(registry, sender, report);
    registry->counts[REFUSED_SERIES] += report->refused_totals;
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

    ucs_list_for_each_safe(job, next_job, &registry->jobs, link)
    {
        struct sender *sender;
        struct sender *next;

        ucs_list_for_each_safe(sender, next, &job->senders, in_job)
        {
            age_sender(registry, sender, now - sender->heard_steady_ns);
        }
        if (!job->processes[LIVE_RUNNING] &&
            now - job->heard_steady_ns > registry->rules.keep_jobs_ns)
            job_drop(registry, job);
    }
}
