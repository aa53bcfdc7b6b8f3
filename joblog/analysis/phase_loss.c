#include "joblog/analysis/phase_loss.h"

#include "base/clock.h"
#include "joblog/analysis/loss.h"
#include "stats/schema/posix.h"

#include <math.h>

/* A shorter phase's findings are held against this share of the run, or trifles would be told. */
static const double least_share_of_run = 0.2;

/* Seconds that were lost to the calls of leads' main threads, and to those of their helpers. */
struct blame {
    double leads;
    double helpers;
};

/* What a sampled second of stall costs the job. */
static double sample_cost(const struct waits *waits)
{
    return waits->sample_weight * waits->job_weight;
}

/* The same in page faults, with those that kept a processor busy. */
static double fault_cost(const struct waits *waits)
{
    double sampled = 0;

    BUFFER_EACH (const struct waited_path, path, &waits->paths)
        sampled += (double)path->values[WAITED_FAULT_STALL] / NS_PER_SECOND;
    return sample_cost(waits) + ratio(waits->busy_fault_seconds * waits->job_weight, sampled);
}

/* Touched bytes are counted as a mapping ends, so a phase gets them by its share of the faults. */
bool phase_loss_add_faults(struct phase_analysis *phase, const struct analysis *job)
{
    struct usage *usage = &phase->counts.usage;
    const struct role_columns *columns = &job->layers[LAYER_POSIX].columns;
    double cost = phase->waits.paths.size ? fault_cost(&job->waits) : 0;

    BUFFER_EACH (const struct waited_path, path, &phase->waits.paths) {
        const struct file *whole = usage_find_file(&job->usage, path->path);
        double seconds = cost * (double)path->values[WAITED_FAULT_STALL] / NS_PER_SECOND;

        if (!whole || !(seconds = fmin(seconds, whole->faulting)))
            continue;

        uint64_t values[POSIX_COUNTERS_COUNT] = {0};
        uint64_t totals[TOTALLED_ROLES] = {
            [ROLE_BYTES_MAPPED] =
                (uint64_t)((double)file_mapped_bytes(whole) * seconds / whole->faulting)};
        const struct job_row row = {LAYER_POSIX, RANK_NONE,    whole->id,
                                    whole->path, whole->mount, .values = values};
        struct use *use;

        if (!usage_add_row(usage, &row, totals, columns, &use))
            return false;
        use->file->faulting += seconds;
    }

    usage->major_faults =
        (uint64_t)((double)job->usage.major_faults *
                   ratio((double)usage->mapped_bytes, (double)job->usage.mapped_bytes));
    return true;
}

/* The seconds that the job's loss was shared out by. */
static struct blame seconds_of(const struct loss *loss, const struct waits *waits)
{
    double seconds = waits->is_measured && waits->leads <= 1 ? loss->seconds : loss->needed;
    double of_leads = seconds * ratio(loss->lead_seconds, loss->seconds);

    return (struct blame){of_leads, fmax(seconds - of_leads, 0)};
}

/* `whole` is the job's loss to the same file or folder, or NULL. */
static struct blame blame_for(const struct loss *part, const struct loss *whole,
                              const struct waits *waits)
{
    if (!whole)
        return (struct blame){0};

    struct blame own = seconds_of(part, waits);
    struct blame all = seconds_of(whole, waits);
    double to_leads = all.helpers > 0 ? fmin(whole->lost, all.leads) : whole->lost;

    return (struct blame){to_leads * fmin(ratio(own.leads, all.leads), 1),
                          (whole->lost - to_leads) * fmin(ratio(own.helpers, all.helpers), 1)};
}

static void charge(struct loss *part, struct blame blame, struct blame factor, struct blame *sum)
{
    part->lost = blame.leads * factor.leads + blame.helpers * factor.helpers;
    sum->leads += blame.leads;
    sum->helpers += blame.helpers;
}

/* Gives the sums without the factors. */
static struct blame charge_all(const struct usage *usage, const struct analysis *job,
                               struct blame factor)
{
    struct blame sum = {0};

    BUFFER_EACH (struct file *, file, &usage->files) {
        const struct file *whole = id_table_get(&job->usage.files_by_id, (*file)->id).pointer;
        struct loss *loss = &(*file)->loss;

        charge(loss, blame_for(loss, whole ? &whole->loss : NULL, &job->waits), factor, &sum);
    }
    BUFFER_EACH (struct folder *, folder, &usage->folders) {
        const struct folder *whole = usage_find_folder(&job->usage, (*folder)->path);
        struct loss *loss = &(*folder)->loss;

        charge(loss, blame_for(loss, whole ? &whole->loss : NULL, &job->waits), factor, &sum);
    }
    return sum;
}

static double seen_for_helpers(const double *seen, const struct waits *waits)
{
    return sample_cost(waits) *
           (seen[PHASE_HELPERS_CALLS] + seen[PHASE_CHILD_RUNNING] * waits->children_in_io +
            seen[PHASE_THREAD_RUNNING] * waits->threads_in_io);
}

/* Page faults, and calls that pass the probes by, such as the loader's. */
static double seen_without_probes(const double *seen, const struct waits *waits, double in_calls)
{
    double blocked = sample_cost(waits) * seen[PHASE_FILE_CALLS];

    return seen[PHASE_PAGE_FAULTS] * (seen[PHASE_PAGE_FAULTS] > 0 ? fault_cost(waits) : 0) +
           fmin(fmax(blocked - in_calls, 0), waits->uncounted_call_seconds * waits->job_weight);
}

void phase_loss_share_out(struct phase_analysis *phase, const struct analysis *job)
{
    struct usage *usage = &phase->counts.usage;
    const struct waits *waits = &job->waits;
    const double *seen = phase->waits.seconds;
    double length = phase->total->seconds;

    loss_weigh(usage, &job->ledger);

    struct blame counted = charge_all(usage, job, (struct blame){1, 1});
    double for_helpers = phase->waits.is_sampled ? seen_for_helpers(seen, waits)
                         : waits->is_observed    ? counted.helpers
                                                 : 0;
    double stall = counted.leads + for_helpers + seen_without_probes(seen, waits, counted.leads);
    double helpers_factor = waits->is_measured ? fmin(ratio(for_helpers, counted.helpers), 1) : 1;
    double fitting = fmin(ratio(length, counted.leads + counted.helpers * helpers_factor), 1);

    charge_all(usage, job, (struct blame){fitting, fitting * helpers_factor});
    BUFFER_EACH (struct file *, file, &usage->files)
        (*file)->faulting = fmin((*file)->faulting, length);
    loss_add_up(usage);

    phase->stall_seconds = fmin(stall, fmin(length, waits->stall_seconds));
    usage->run_seconds = fmax(length, least_share_of_run * job->usage.run_seconds);
    usage->own_seconds = usage->run_seconds * ratio(job->usage.own_seconds, job->usage.run_seconds);
    usage->is_loss_a_bound = job->usage.is_loss_a_bound;
}
