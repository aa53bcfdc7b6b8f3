#include "cli/collect/census.h"

#include <stdlib.h>

static bool copy_senders(struct census *census, struct job *job, struct census_job *copy)
{
    struct sender *sender;

    copy->senders =
        arena_allocate(&census->memory, ucs_list_length(&job->senders) * sizeof *copy->senders);
    if (!copy->senders)
        return false;

    ucs_list_for_each(sender, &job->senders, in_job)
    {
        struct snapshot *const *snapshots = sender->facts.snapshots;

        snapshot_hold(snapshots[FORMAT_OURS]);
        snapshot_hold(snapshots[FORMAT_UCX]);
        if (snapshots[FORMAT_OURS] || snapshots[FORMAT_UCX])
            copy->senders[copy->sender_count++] = sender->facts;
    }
    return true;
}

static bool copy_job(struct census *census, const struct job *job, struct census_job *copy)
{
    const uint64_t *processes = job->processes;
    size_t size = job->totals.count * sizeof(struct sum);

    copy->row[JOB_STATE] = processes[LIVE_RUNNING]  ? LIVE_RUNNING
                           : processes[LIVE_SILENT] ? LIVE_SILENT
                                                    : LIVE_FINISHED;
    copy->row[JOB_RUNNING] = processes[LIVE_RUNNING];
    copy->row[JOB_FINISHED] = processes[LIVE_FINISHED];
    copy->row[JOB_SILENT] = processes[LIVE_SILENT];
    copy->row[JOB_START] = job->start_ns;
    copy->row[JOB_HEARD] = job->heard_unix_ns;

    copy->name = arena_copy_text(&census->memory, job->name, strlen(job->name));
    copy->totals.items = arena_allocate(&census->memory, size);
    if (!copy->name || !copy->totals.items)
        return false;

    copy->totals.count = job->totals.count;
    if (size)
        memcpy(copy->totals.items, job->totals.items, size);
    return true;
}

static bool copy_all(struct census *census, struct registry *registry, const char *name,
                     bool with_senders)
{
    struct job *job;

    memcpy(census->counts, registry->counts, sizeof census->counts);
    census->sender_count = registry->sender_count;
    census->jobs = arena_allocate(&census->memory, registry->job_count * sizeof *census->jobs);
    if (!census->jobs)
        return false;

    ucs_list_for_each(job, &registry->jobs, link)
    {
        if (name && strcmp(name, job->name) != 0)
            continue;

        struct census_job *copy = &census->jobs[census->job_count++];

        if (!copy_job(census, job, copy) || (with_senders && !copy_senders(census, job, copy)))
            return false;
    }
    return true;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct census_job *)a)->name, ((const struct census_job *)b)->name);
}

bool census_take(struct census *census, struct registry *registry, const char *job,
                 bool with_senders)
{
    *census = (struct census){0};
    pthread_mutex_lock(&registry->lock);

    bool is_whole = copy_all(census, registry, job, with_senders);

    pthread_mutex_unlock(&registry->lock);
    if (is_whole)
        qsort(census->jobs, census->job_count, sizeof *census->jobs, by_name);
    return is_whole;
}

void census_free(struct census *census)
{
    for (size_t i = 0; i < census->job_count; i++)
        for (size_t at = 0; at < census->jobs[i].sender_count; at++)
            for (enum format format = 0; format < FORMATS; format++)
                snapshot_release(census->jobs[i].senders[at].snapshots[format]);
    arena_free(&census->memory);
}
