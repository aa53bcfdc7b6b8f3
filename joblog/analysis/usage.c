#include "joblog/analysis/usage.h"

#include "base/hash.h"

#include <math.h>

#define EACH_IN(type, item, list)                                                                 \
    for (type *item = (type *)(list)->bytes; item && (char *)item < (list)->bytes + (list)->size; \
         item++)

struct folder_use *usage_folder(struct usage *usage, const char *path, size_t length,
                                bool is_system)
{
    union id_value *known =
        id_table_place(&usage->folders_by_path, hash_bytes(is_system, path, length));

    if (!known || known->pointer)
        return known ? known->pointer : NULL;

    struct folder_use *folder = arena_allocate(&usage->memory, sizeof *folder);

    if (!folder || !(folder->path = arena_copy_text(&usage->memory, path, length)))
        return NULL;

    folder->is_system = is_system;
    folder->index = usage->folder_count++;
    folder->next = usage->folders;
    return known->pointer = usage->folders = folder;
}

struct worker *usage_worker(struct usage *usage, int64_t rank)
{
    union id_value unranked = {0};
    union id_value *known =
        rank < 0 ? &unranked : id_table_place(&usage->workers_by_rank, (uint64_t)rank);

    if (known && !known->pointer) {
        known->pointer = arena_allocate(&usage->memory, sizeof(struct worker));
        if (known->pointer)
            buffer_add(&usage->workers, &known->pointer, sizeof known->pointer);
    }
    return known && !usage->workers.failed ? known->pointer : NULL;
}

struct layer_use *file_use_top(const struct file_use *file)
{
    struct layer_use *top = NULL;

    for (enum use_layer layer = 0; layer <= USE_POSIX; layer++)
        if (file->layers[layer] && (!top || file->layers[layer]->slowest_ns > top->slowest_ns))
            top = file->layers[layer];
    return top;
}

double file_use_own_wall(const struct file_use *file, enum use_layer layer)
{
    double beneath = 0;

    for (enum use_layer lower = layer + 1; lower <= USE_POSIX; lower++)
        beneath = fmax(beneath, use_wall(file->layers[lower]));
    return fmax(use_wall(file->layers[layer]) - beneath, 0);
}

/* The time of the layers beneath a file's top one is inside that one's. */
static bool counts(const struct portion *portion)
{
    const struct file_use *file = portion->file;

    return !file || (file->layers[USE_STDIO] && portion->wall == &file->layers[USE_STDIO]->wall) ||
           portion->wall == &file_use_top(file)->wall;
}

static void load_workers(struct usage *usage, const struct job_info *job)
{
    double longest = 0;
    double shared = 0;

    EACH_IN (struct portion, portion, &usage->portions) {
        if (!counts(portion))
            continue;
        if (!portion->worker) {
            shared += portion->seconds;
            continue;
        }
        portion->worker->io_seconds += portion->seconds;
        portion->worker->bytes += portion->bytes;
        longest = fmax(longest, portion->worker->io_seconds);
    }

    usage->run_seconds = job_info_run_seconds(job);
    if (usage->run_seconds <= 0)
        usage->run_seconds = longest + shared;

    /* Darshan's logs have no processes, and their ranks are MPI's. */
    EACH_IN (struct worker *, each, &usage->workers) {
        struct worker *worker = *each;

        worker->end = fmin(worker->end, usage->run_seconds);
        if (worker->end <= worker->start) {
            worker->start = 0;
            worker->end = usage->run_seconds;
        }
        if (!worker->team)
            worker->team = ALL_RANKS;
    }
}

static double weighed(const struct portion *portion)
{
    return counts(portion) ? portion->seconds * (portion->worker ? portion->worker->weight : 1) : 0;
}

/* Each shared record has a slowest rank of its own, so their sum may exceed the run. */
static void spread_wall_time(struct usage *usage)
{
    double total = 0;

    EACH_IN (struct portion, portion, &usage->portions)
        total += weighed(portion);
    usage->io_seconds = fmin(total, usage->run_seconds);

    EACH_IN (struct portion, portion, &usage->portions)
        *portion->wall += total > 0 ? weighed(portion) * usage->io_seconds / total : 0;

    for (struct file_use *file = usage->files; file; file = file->next) {
        const struct layer_use *top = file_use_top(file);

        for (enum use_layer layer = 0; top && top->slowest_ns && layer <= USE_POSIX; layer++)
            if (file->layers[layer] && file->layers[layer] != top)
                file->layers[layer]->wall =
                    top->wall * (double)file->layers[layer]->slowest_ns / (double)top->slowest_ns;
    }
}

/* Members of a team that took turns didn't hold each other up. */
static bool is_beside(const struct worker *worker, const struct worker *busiest)
{
    double grace = (busiest->end - busiest->start) / 4;

    return worker->team == busiest->team &&
           (worker->team == ALL_RANKS ||
            (worker->end > busiest->start && worker->start < busiest->start + grace));
}

static void find_balance(struct usage *usage, const struct job_info *job, bool has_only_ranks)
{
    const struct worker *busiest = NULL;
    struct team_balance sums = {0};

    EACH_IN (struct worker *, each, &usage->workers)
        if (!busiest || (*each)->io_seconds > busiest->io_seconds)
            busiest = *each;
    if (!busiest)
        return;

    EACH_IN (struct worker *, each, &usage->workers) {
        if (!is_beside(*each, busiest))
            continue;
        sums.workers++;
        sums.mean_seconds += (*each)->io_seconds;
        sums.mean_bytes += (double)(*each)->bytes;
    }
    if (has_only_ranks && job->ranks > (int64_t)sums.workers)
        sums.workers = (uint64_t)job->ranks;

    usage->balance = (struct team_balance){sums.workers, busiest->io_seconds,
                                           sums.mean_seconds / (double)sums.workers, busiest->bytes,
                                           sums.mean_bytes / (double)sums.workers};
}

static void relate_to_folders(const struct usage *usage, struct file_use *file)
{
    const struct layer_use *use = file->layers[USE_POSIX];

    if (!use)
        return;

    file->folder->file_stats += use->stats;
    file->folder->file_syncs += use->syncs;
    if (use_bytes(use) > 0 || use->syncs > 0)
        return;

    const struct folder_use *itself =
        id_table_get(&usage->folders_by_path, hash_bytes(false, file->path, strlen(file->path)))
            .pointer;

    file->is_listed = itself && itself->calls && itself->calls->kinds[CALL_LISTING].calls > 0;
}

static void free_gathering(struct usage *usage)
{
    id_table_free(&usage->files_by_id);
    id_table_free(&usage->folders_by_path);
    id_table_free(&usage->workers_by_rank);
    id_table_free(&usage->library_times);
    buffer_free(&usage->workers);
    buffer_free(&usage->portions);
}

bool usage_finish(struct usage *usage, const struct job_info *job, const struct call_profile *calls)
{
    bool has_only_ranks = true;

    for (size_t i = 0; i < calls->directory_count; i++) {
        const struct directory_calls *directory = &calls->directories[i];
        struct folder_use *folder =
            usage_folder(usage, directory->path, strlen(directory->path), directory->is_system);

        if (!folder)
            return false;
        folder->calls = directory;
    }

    for (size_t i = 0; i < calls->latency_count; i++) {
        const struct call_latency *latency = &calls->latencies[i];
        bool is_write = strcmp(latency->kind, call_kind_words[CALL_WRITE]) == 0;

        if (is_write && latency->median_ns > usage->median_write_ns)
            usage->median_write_ns = latency->median_ns;
        if (is_write || strcmp(latency->kind, call_kind_words[CALL_READ]) == 0)
            usage->kernel_transfers += latency->calls;
    }

    for (struct file_use *file = usage->files; file; file = file->next)
        relate_to_folders(usage, file);

    EACH_IN (struct worker *, each, &usage->workers)
        has_only_ranks &= (*each)->team == 0;

    load_workers(usage, job);
    if (!wall_time_weigh((struct worker **)usage->workers.bytes,
                         usage->workers.size / sizeof(struct worker *)))
        return false;

    spread_wall_time(usage);
    find_balance(usage, job, has_only_ranks);
    free_gathering(usage);
    return true;
}

void usage_free(struct usage *usage)
{
    free_gathering(usage);
    arena_free(&usage->memory);
}
