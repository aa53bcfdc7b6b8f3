#include "cli/collect/census.h"

#include "base/clock.h"
#include "cli/collect/members.h"

#include <stdlib.h>

static bool copy_senders(struct census *census, struct job *job, struct census_job *copy)
{
    struct sender *sender;

    copy->senders =
        arena_allocate(&census->memory, ucs_list_length(&job->senders) * sizeof *copy->senders);
    if (!copy->senders)
        return false;

    ucs_list_for_each (sender, &job->senders, in_job) {
        struct snapshot *const *snapshots = sender->facts.snapshots;

        for (enum format format = 0; format < FORMATS; format++)
            if (snapshots[format])
                __atomic_fetch_add(&snapshots[format]->holders, 1, __ATOMIC_RELAXED);
        if (snapshots[FORMAT_OURS] || snapshots[FORMAT_UCX])
            copy->senders[copy->sender_count++] = sender->facts;
    }
    return true;
}

static bool copy_job(struct census *census, const struct job *job, struct census_job *copy)
{
    uint64_t series;
    union id_value sum;

    memcpy(copy->row, job->row, sizeof job->row);
    copy->row[JOB_STATE] = job->row[JOB_RUNNING]  ? LIVE_RUNNING
                           : job->row[JOB_SILENT] ? LIVE_SILENT
                                                  : LIVE_FINISHED;
    copy->born_ns = job->born_steady_ns;
    copy->labels = job->labels;
    copy->name = arena_copy_string(&census->memory, job->name);
    copy->totals =
        arena_allocate(&census->memory, id_table_count(&job->totals) * sizeof *copy->totals);

    for (size_t at = 0; copy->totals && id_table_next(&job->totals, &at, &series, &sum);)
        copy->totals[copy->total_count++] =
            (struct total){series_at((uint32_t)series), copy->name, sum.number};
    return copy->name && copy->totals &&
           tally_table_copy(&job->loads, &copy->loads, &census->memory);
}

static bool copy_all(struct census *census, struct registry *registry, const char *name,
                     enum census_extent extent)
{
    struct job *job;

    memcpy(census->counts, registry->counts, sizeof census->counts);
    census->sender_count = registry->sender_count;
    census->taken_ns = clock_steady_ns();
    census->jobs = arena_allocate(&census->memory, registry->job_count * sizeof *census->jobs);
    if (!census->jobs)
        return false;

    for (enum family family = 0; (extent & WITH_TALLIES) && !name && family < JOB_LOADS; family++)
        if (!tally_table_copy(&registry->tallies[family], &census->tallies[family],
                              &census->memory))
            return false;

    ucs_list_for_each (job, &registry->jobs, link) {
        if (name && strcmp(name, job->name) != 0)
            continue;

        struct census_job *copy = &census->jobs[census->job_count++];

        if (!copy_job(census, job, copy) ||
            ((extent & WITH_SENDERS) && !copy_senders(census, job, copy)))
            return false;
    }
    return true;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct census_job *)a)->name, ((const struct census_job *)b)->name);
}

bool census_take(struct census *census, struct registry *registry, const char *job,
                 enum census_extent extent)
{
    *census = (struct census){0};
    pthread_mutex_lock(&registry->lock);

    bool is_whole = copy_all(census, registry, job, extent);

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
