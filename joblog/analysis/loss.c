#include "joblog/analysis/loss.h"

#include "base/clock.h"
#include "config/code_paths.h"
#include "joblog/analysis/wall_time.h"

#include <math.h>
#include <stdlib.h>

/* I/O time beyond the stall by this much is worded as a bound. */
static const double bound_factor = 1.25;
static const double bound_seconds = 0.05;

/* It is chance whether the observer sees a file that takes less, so such a one counts with its
 * folder. */
static const double least_telling_seconds = 0.05;

/* Until the last step, all seconds are summed over the leads. */
struct sharing {
    struct usage *usage;
    const struct waits *waits;
    struct buffer losses; /* pointers to those of all files and folders */
    double uncounted;     /* stall that no counted call explains */
};

/* Threads were blocked for `time`, and a lead stalled for them for `stall`. */
struct sighting {
    double time;
    double stall;
};

/* The calls' own time, and who made them. */

/* A shell has no work of its own, so the programs that it runs stand for it. */
static bool is_lead(const struct process_ledger *process)
{
    enum { DEEPEST = 64 };

    for (unsigned depth = 0; depth < DEEPEST && process->parent && !process->is_mpi_rank; depth++) {
        process = process->parent;
        if (!program_is_shell(process->program))
            return false;
    }
    return true;
}

/* NULL if there is none. Hosts may give out the same pids, as containers do. */
static const struct process_ledger *ledger_of(const struct id_table *by_pid,
                                              const struct worker *worker)
{
    const struct process *process = worker ? worker->process : NULL;

    if (!process)
        return NULL;
    return id_table_get(by_pid, hash_mix(ledger_host_of(process->name), (uint64_t)process->pid))
        .pointer;
}

static void weigh_portions(const struct usage *usage, const struct ledger *ledger)
{
    struct id_table by_pid = {0};

    EACH_LEDGER (each, ledger) {
        union id_value *known = id_table_place(&by_pid, hash_mix((*each)->host, (*each)->pid));

        if (known)
            known->pointer = *each;
    }

    BUFFER_EACH (const struct portion, portion, &usage->portions) {
        if (!portion_counts(portion))
            continue;

        const struct use *use = portion->use;
        const struct process_ledger *maker = ledger_of(&by_pid, portion->worker);
        struct loss *loss = use ? &use->file->loss : &portion_folder(portion)->loss;
        double seconds = portion->seconds * (use ? ratio(use->needed, use->wall) : 1);
        double on_main = maker ? ratio((double)ledger_main_call_ns(maker),
                                       (double)maker->values[LEDGER_CALL_TIME])
                               : 1;

        if (loss->sampled && loss->sampled->ns)
            on_main = fmin((double)loss->sampled->main_ns / (double)loss->sampled->ns, 1);
        loss->seconds += seconds;
        loss->lead_seconds += !maker || is_lead(maker) ? seconds * on_main : 0;
    }
    id_table_free(&by_pid);
}

void loss_weigh(struct usage *usage, const struct ledger *ledger)
{
    weigh_portions(usage, ledger);
    BUFFER_EACH (struct file *, file, &usage->files)
        EACH_USE (use, *file)
            (*file)->loss.needed += use->is_top ? use->needed : 0;
    BUFFER_EACH (struct folder *, folder, &usage->folders)
        (*folder)->loss.needed = (*folder)->wall;
}

static void add_loss(struct sharing *work, struct loss *loss)
{
    loss->unseen = loss->seconds;
    buffer_add(&work->losses, &loss, sizeof(struct loss *));
}

static void list_losses(struct sharing *work)
{
    BUFFER_EACH (struct file *, file, &work->usage->files)
        add_loss(work, &(*file)->loss);
    BUFFER_EACH (struct folder *, folder, &work->usage->folders)
        add_loss(work, &(*folder)->loss);
}

/* What the observer saw. */

static double seconds_at(const struct sharing *work, const struct waited_path *path,
                         unsigned counter)
{
    return (double)path->values[counter] / NS_PER_SECOND * work->waits->sample_weight;
}

/* `whole` is the unseen time of all the losses that the sighting is of. */
static void apply(struct loss *loss, struct sighting sighting, double whole)
{
    loss->lost += loss->unseen * fmin(ratio(sighting.stall, whole), 1);
    loss->unseen *= 1 - fmin(ratio(sighting.time, whole), 1);
}

/* A call by name shows in its directory, as do those on a process's later files. */
static bool apply_to_folders(const struct usage *usage, const struct sighting *sightings)
{
    double *wholes = calloc(BUFFER_COUNT(struct folder *, &usage->folders) + 1, sizeof *wholes);

    if (!wholes)
        return false;

    BUFFER_EACH (struct file *, file, &usage->files)
        wholes[(*file)->folder->index] += (*file)->loss.unseen;
    BUFFER_EACH (struct folder *, folder, &usage->folders) {
        size_t index = (*folder)->index;

        wholes[index] += (*folder)->loss.unseen;
        apply(&(*folder)->loss, sightings[index], wholes[index]);
    }
    BUFFER_EACH (struct file *, file, &usage->files)
        apply(&(*file)->loss, sightings[(*file)->folder->index], wholes[(*file)->folder->index]);

    free(wholes);
    return true;
}

static bool apply_sightings(struct sharing *work)
{
    const struct usage *usage = work->usage;
    struct sighting *in_folders =
        calloc(BUFFER_COUNT(struct folder *, &usage->folders) + 1, sizeof *in_folders);
    double without_probes = work->waits->uncounted_call_seconds;
    double unmatched = 0;

    if (!in_folders)
        return false;

    BUFFER_EACH (const struct waited_path, path, &work->waits->paths) {
        struct file *file = usage_find_file(usage, path->path);
        const struct folder *folder = usage_find_folder(usage, path->path);
        double loading = seconds_at(work, path, WAITED_LOADER_TIME);
        const struct sighting seen = {fmax(seconds_at(work, path, WAITED_CALL_TIME) - loading, 0),
                                      fmax(seconds_at(work, path, WAITED_CALL_STALL) -
                                               seconds_at(work, path, WAITED_LOADER_STALL),
                                           0)};

        without_probes -= loading;
        if (!*path->path)
            continue;

        if (!folder && file && file->loss.seconds < least_telling_seconds)
            folder = file->folder;
        if (folder) {
            in_folders[folder->index].time += seen.time;
            in_folders[folder->index].stall += seen.stall;
        }
        if (!folder && file)
            apply(&file->loss, seen, file->loss.unseen);
        if (file ? seen.time > least_telling_seconds + 2 * file->loss.seconds : !folder)
            unmatched += seen.stall;
    }

    /* A name may also fail to match because it was spelled in another way. */
    work->uncounted += fmin(unmatched, fmax(without_probes, 0));

    bool fits = apply_to_folders(usage, in_folders);

    free(in_folders);
    return fits;
}

/* What the observer didn't see. */

static double unseen_of_leads(const struct loss *loss)
{
    return loss->unseen * ratio(loss->lead_seconds, loss->seconds);
}

static void share_the_rest(const struct sharing *work, double stall)
{
    double of_leads = 0;
    double of_others = 0;

    BUFFER_EACH (struct loss *, loss, &work->losses) {
        stall -= (*loss)->lost;
        of_leads += unseen_of_leads(*loss);
        of_others += (*loss)->unseen - unseen_of_leads(*loss);
    }

    double leads_share = fmin(ratio(fmax(stall, 0), of_leads), 1);
    double others_share = fmin(ratio(fmax(stall - of_leads, 0), of_others), 1);

    BUFFER_EACH (struct loss *, loss, &work->losses)
        (*loss)->lost += unseen_of_leads(*loss) * leads_share +
                         ((*loss)->unseen - unseen_of_leads(*loss)) * others_share;
}

/* Of ranks side by side, the busier ones hold the job up, as the wall time has it. */
static void fit_to_the_job(const struct sharing *work, double stall)
{
    bool has_many_leads = work->waits->leads > 1;
    double sum = 0;

    BUFFER_EACH (struct loss *, loss, &work->losses) {
        (*loss)->lost *= has_many_leads ? ratio((*loss)->needed, (*loss)->seconds) : 1;
        sum += (*loss)->lost;
    }

    double factor = has_many_leads ? ratio(stall, sum) : fmin(ratio(stall, sum), 1);

    BUFFER_EACH (struct loss *, loss, &work->losses)
        (*loss)->lost = fmin((*loss)->lost * factor, (*loss)->seconds);
}

/* Page faults and the loader. */

/* Faults whose file is not known go to the mapped files, by the bytes that were touched. */
static void spread_faults(struct usage *usage, double seconds)
{
    BUFFER_EACH (struct file *, file, &usage->files)
        (*file)->faulting +=
            seconds * ratio((double)file_mapped_bytes(*file), (double)usage->mapped_bytes);
}

static bool share_unprobed(struct sharing *work)
{
    struct usage *usage = work->usage;
    const struct waits *waits = work->waits;
    double nameless = waits->busy_fault_seconds;

    work->uncounted = nameless;
    BUFFER_EACH (const struct waited_path, path, &waits->paths) {
        struct file *file = usage_find_file(usage, path->path);
        double faulting = seconds_at(work, path, WAITED_FAULT_STALL);
        double loading = seconds_at(work, path, WAITED_LOADER_STALL);

        work->uncounted += faulting + loading;
        if (strcmp(path->path, WAITED_LIBRARIES) == 0)
            loading += faulting;
        else if (file)
            file->faulting += faulting * waits->job_weight;
        else if (!*path->path)
            nameless += faulting;

        struct folder *folder =
            loading > 0 ? usage_folder(usage, *path->path ? path->path : WAITED_LIBRARIES) : NULL;

        if (loading > 0 && !folder)
            return false;
        if (folder)
            folder->loading += loading * waits->job_weight;
    }

    spread_faults(usage, nameless * waits->job_weight);
    return true;
}

double loss_add_up(struct usage *usage)
{
    double in_calls = 0;

    BUFFER_EACH (struct file *, file, &usage->files) {
        in_calls += (*file)->loss.lost;
        usage->lost_seconds += (*file)->faulting;
        (*file)->folder->lost_share += (*file)->loss.lost;
        (*file)->folder->files_seconds += (*file)->loss.seconds;
    }
    BUFFER_EACH (struct folder *, each, &usage->folders) {
        struct folder *folder = *each;

        in_calls += folder->loss.lost;
        usage->lost_seconds += folder->loading;
        folder->lost_share = ratio(folder->lost_share + folder->loss.lost,
                                   folder->files_seconds + folder->loss.seconds);
    }

    usage->lost_seconds += in_calls;
    return in_calls;
}

static void add_up(struct usage *usage, const struct waits *waits)
{
    double in_calls = loss_add_up(usage);

    usage->hidden_seconds = fmin(fmax(usage->io_seconds - usage->lateness.seconds - in_calls, 0),
                                 waits->hidden_seconds);
    usage->is_loss_a_bound =
        !waits->is_measured && (usage->processes.size == 0 ||
                                in_calls > bound_factor * waits->stall_seconds + bound_seconds);
}

bool loss_share_out(struct usage *usage, const struct waits *waits, const struct ledger *ledger)
{
    struct sharing work = {usage, waits, .losses = {0}};
    bool fits = share_unprobed(&work);

    loss_weigh(usage, ledger);
    list_losses(&work);
    if (fits && waits->is_measured) {
        fits = apply_sightings(&work);
        share_the_rest(&work, waits->summed_seconds - work.uncounted + waits->library_seconds);
        fit_to_the_job(&work, fmax(waits->stall_seconds - work.uncounted * waits->job_weight, 0));
    } else {
        BUFFER_EACH (struct loss *, loss, &work.losses)
            (*loss)->lost = (*loss)->needed;
    }

    add_up(usage, waits);
    fits = fits && !work.losses.failed;
    buffer_free(&work.losses);
    return fits;
}
