/* A sender keeps the highest value that it has reported of each total, and its job and the tallies
 * are given what a snapshot adds to that. So their totals never go down, and stay when the sender
 * is dropped. */
#include "base/clock.h"
#include "cli/collect/members.h"

#include <stdlib.h>

/* About what a total takes in its table. */
enum { TOTAL_BYTES = 32 };

struct sender_mount {
    struct sender_mount *next;
    uint64_t highest[MOUNT_VALUES];
    char name[];
};

/* Totals by series. */

static bool add_to_job(struct registry *registry, struct job *job, uint64_t series, uint64_t amount)
{
    size_t count = id_table_count(&job->totals);
    bool has_room =
        registry->label_sets < MOST_LABEL_SETS || id_table_get(&job->totals, series).number;
    union id_value *total = has_room ? id_table_place(&job->totals, series) : NULL;

    registry->label_sets += id_table_count(&job->totals) - count;
    if (total)
        total->number = sum_or_most(total->number, amount);
    else
        registry->counts[REFUSED_SERIES]++;
    return total != NULL;
}

static void raise_totals(struct registry *registry, struct sender *sender,
                         const struct id_table *reported)
{
    size_t count = id_table_count(&sender->totals);
    uint64_t series;
    union id_value sum;

    for (size_t at = 0; id_table_next(reported, &at, &series, &sum);) {
        union id_value *highest = id_table_place(&sender->totals, series);

        if (highest && sum.number > highest->number &&
            add_to_job(registry, sender->job, series, sum.number - highest->number))
            *highest = sum;
    }
    registry->held_bytes += (id_table_count(&sender->totals) - count) * TOTAL_BYTES;
}

/* Tallies. */

static struct tally_rules rules_of(struct registry *registry)
{
    return (struct tally_rules){clock_steady_ns(), registry->rules.most_tallies,
                                registry->rules.keep_jobs_ns, &registry->counts[COLLECTOR_FOLDED]};
}

/* A job's tallies last as long as it does, and count among the totals of all jobs. */
static void add_job_load(struct registry *registry, struct job *job, const char *mount,
                         const uint64_t *load, struct tally_rules rules)
{
    size_t count = id_table_count(&job->loads.by_key);

    rules.most = registry->label_sets < MOST_LABEL_SETS ? MOST_MOUNTS_OF_JOB : 0;
    rules.idle_ns = UINT64_MAX;
    registry->counts[REFUSED_SERIES] += !tally_add(&job->loads, &mount, load, &rules);
    registry->label_sets += (id_table_count(&job->loads.by_key) - count) * LIVE_LOAD_COUNTERS_COUNT;
}

static void add_to_family(struct registry *registry, enum family family, const char *const *labels,
                          const uint64_t *row, const struct tally_rules *rules)
{
    registry->counts[REFUSED_SERIES] += !tally_add(&registry->tallies[family], labels, row, rules);
}

static size_t mount_size(const char *name)
{
    return sizeof(struct sender_mount) + strlen(name) + 1;
}

/* NULL if it has more than a digest can name. */
static struct sender_mount *mount_of(struct registry *registry, struct sender *sender,
                                     const char *name)
{
    struct sender_mount **link = &sender->mounts;
    size_t count = 0;

    for (; *link; link = &(*link)->next, count++)
        if (strcmp((*link)->name, name) == 0)
            return *link;

    if (count > LIVE_MOST_MOUNTS || !(*link = calloc(1, mount_size(name))))
        return NULL;

    stpcpy((*link)->name, name);
    registry->held_bytes += mount_size(name);
    return *link;
}

/* Gives what `value` adds to the highest so far, which it becomes. */
static uint64_t rise_to(uint64_t *highest, uint64_t value)
{
    uint64_t rise = value - MIN(value, *highest);

    *highest += rise;
    return rise;
}

static void raise_mount(struct registry *registry, struct sender *sender,
                        const struct message *message, const struct message_mount *reported,
                        const struct tally_rules *rules)
{
    struct sender_mount *mount = mount_of(registry, sender, reported->name);
    const char *const labels[] = {message->user, message->app, reported->name};
    uint64_t rises[MOUNT_VALUES];

    registry->counts[REFUSED_SERIES] += !mount;
    if (!mount)
        return;

    for (size_t i = 0; i < MOUNT_VALUES; i++)
        rises[i] = rise_to(&mount->highest[i], reported->values[i]);

    add_job_load(registry, sender->job, reported->name, rises, *rules);
    add_to_family(registry, USER_LOADS, labels, rises, rules);
    add_to_family(registry, HOST_LOADS, &message->escaped_host, rises, rules);
    add_to_family(registry, LATENCIES, &reported->name, &rises[durations_at(0)], rules);
}

void totals_take(struct registry *registry, struct sender *sender, const struct message *message)
{
    raise_totals(registry, sender, &message->totals);
    if (message->format != FORMAT_OURS)
        return;

    const struct tally_rules rules = rules_of(registry);
    uint64_t stall_ns = rise_to(&sender->stall_ns, message->stall_ns);

    BUFFER_EACH (const struct message_mount, mount, &message->mounts)
        raise_mount(registry, sender, message, mount, &rules);

    /* A script's many programs that touch no file would only add series of zeros. */
    if (!sender->mounts && !sender->stall_ns)
        return;

    sender->job->row[JOB_STALL] = sum_or_most(sender->job->row[JOB_STALL], stall_ns);
    add_to_family(registry, USER_STALLS, (const char *const[]){message->user, message->app},
                  &stall_ns, &rules);
    add_to_family(registry, HOST_STALLS, &message->escaped_host, &stall_ns, &rules);
}

void totals_bring_along(struct registry *registry, const struct sender *sender)
{
    struct job *job = sender->job;
    uint64_t series;
    union id_value sum;

    for (size_t at = 0; id_table_next(&sender->totals, &at, &series, &sum);)
        add_to_job(registry, job, series, sum.number);
    for (const struct sender_mount *mount = sender->mounts; mount; mount = mount->next)
        add_job_load(registry, job, mount->name, mount->highest, rules_of(registry));
    job->row[JOB_STALL] = sum_or_most(job->row[JOB_STALL], sender->stall_ns);
}

void totals_free_of_sender(struct registry *registry, struct sender *sender)
{
    for (struct sender_mount *mount; (mount = sender->mounts); free(mount)) {
        sender->mounts = mount->next;
        registry->held_bytes -= mount_size(mount->name);
    }

    registry->held_bytes -= id_table_count(&sender->totals) * TOTAL_BYTES;
    id_table_free(&sender->totals);
}

void totals_free_of_job(struct registry *registry, struct job *job)
{
    registry->label_sets -= id_table_count(&job->totals) +
                            id_table_count(&job->loads.by_key) * LIVE_LOAD_COUNTERS_COUNT;
    id_table_free(&job->totals);
    tally_table_free(&job->loads);
}
