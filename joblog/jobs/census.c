#include "joblog/jobs/census.h"

#include "base/hash.h"
#include "joblog/darshan/trailer.h"
#include "joblog/jobs/observed.h"
#include "joblog/jobs/ucx_counters.h"
#include "stats/schema/process.h"

#include <stdlib.h>

/* Where a process and its descendants count. */
struct seat {
    struct parallel_job *job;
    int64_t rank;
};

/* Functions give false or NULL when memory runs out. */
struct counting {
    struct census *census; /* NULL if only the others are wanted */
    struct job_folder *folder;
    struct others *others;
    bool awaits_command;
    struct observed observed;
    struct ucx_counters ucx;
    struct id_table seats; /* by pid */
    struct seat *last_seat;
    struct process_trees loose; /* in a launched folder, what descends from no MPI rank */
    struct arena memory;
};

static struct parallel_job *job_with_key(struct census *census, uint64_t key)
{
    struct parallel_job **link = &census->jobs;

    while (*link && (*link)->key != key)
        link = &(*link)->next;
    if (!*link && (*link = calloc(1, sizeof **link))) {
        (*link)->key = key;
        (*link)->lowest_rank = INT64_MAX;
        census->job_count++;
    }
    return *link;
}

static const char *keep(struct parallel_job *job, const char *text)
{
    return arena_copy_string(&job->roster.memory, text);
}

static int64_t rank_value(const struct stats_entry *node, uint32_t counter)
{
    return (int64_t)(stats_entry_value(node, &rank_class, counter) & INT32_MAX);
}

/* Ranks that don't talk to each other can only agree on a key by what they all know. */
static uint64_t key_without_talk(const struct manifest *manifest, int64_t size)
{
    const char *id = manifest->texts[MANIFEST_JOB_ID];
    const char *step = manifest->texts[MANIFEST_LABELS + LABEL_STEP];
    uint64_t key = hash_text((uint64_t)size, id);

    return (*step ? hash_text(key, step) : key) | 1;
}

/* Without a key, a rank that is there already begins the next job. */
static struct parallel_job *job_of_rank(struct counting *counting, const struct stats_entry *node)
{
    uint64_t key = stats_entry_value(node, &rank_class, RANK_JOB_KEY);
    uint64_t rank = (uint64_t)rank_value(node, RANK_NUMBER);

    if (key)
        return job_with_key(counting->census, key);

    for (key = key_without_talk(&counting->folder->manifest, rank_value(node, RANK_JOB_SIZE));;
         key += 2) {
        struct parallel_job *job = job_with_key(counting->census, key);

        if (!job || !id_table_get(&job->roster.by_rank, rank).pointer)
            return job;
    }
}

static struct seat *seat_rank(struct counting *counting, struct spooled_process *process,
                              const struct stats_entry *node)
{
    const struct stats_entry *program = job_process_last_program(&process->trees.whole);
    struct seat *seat = arena_allocate(&counting->memory, sizeof *seat);
    struct parallel_job *job = job_of_rank(counting, node);
    uint64_t start = stats_entry_value(node, &rank_class, RANK_JOB_START);
    int64_t first_pid = rank_value(node, RANK_JOB_PID);

    if (!seat || !job)
        return NULL;

    *seat = (struct seat){job, rank_value(node, RANK_NUMBER)};
    job->roster.size = rank_value(node, RANK_JOB_SIZE);
    if (!job->start_unix_ns || start < job->start_unix_ns)
        job->start_unix_ns = start;
    if (seat->rank < job->lowest_rank) {
        job->lowest_rank = seat->rank;
        job->first_pid = first_pid ? first_pid : process->first->name.pid;
        job->command = program ? keep(job, program->name) : NULL;
    }
    if (process->log_path.size > 0 && !job->log_path)
        job->log_path = keep(job, buffer_text(&process->log_path));
    return counting->last_seat = seat;
}

bool census_has_own_counters(const struct stats_tree *process)
{
    STATS_EACH_CHILD (child, process->root)
        if (child->cls->flags & STATS_FOREIGN)
            return true;
    return false;
}

static bool add_other(struct others *others, struct process_trees *process)
{
    bool has_records = job_process_has_records(&process->whole, ANY_RECORD);
    int64_t rank = has_records ? others->first_rank + others->ranks++ : RANK_SHARED;

    others->has_own_counters |= census_has_own_counters(&process->whole);
    if (job_writer_add_rank(others->writer, process->whole.root, rank, 0) != UCS_OK)
        return false;
    return !job_epoch_count(process) ||
           roster_add(others->epochal, has_records ? rank : RANK_NONE, process);
}

static bool add_unseated(struct counting *counting, struct process_trees *process)
{
    return counting->folder->manifest.head.is_launched
               ? job_process_absorb_all(&counting->loose, process)
               : add_other(counting->others, process);
}

static bool place_process(struct counting *counting, struct spool_file *file,
                          struct spooled_process *process, bool has_ucx)
{
    struct census *census = counting->census;
    const struct stats_tree *whole = &process->trees.whole;
    const struct stats_entry *node = stats_entry_child(whole->root, &rank_class);
    uint64_t last_seen = job_process_last_seen(whole);

    census->processes++;
    census->last_seen_unix_ns = MAX(census->last_seen_unix_ns, last_seen);
    if (!node && !counting->last_seat)
        return add_unseated(counting, &process->trees);

    struct seat *seat = node ? seat_rank(counting, process, node)
                             : id_table_get(&counting->seats, (uint64_t)process->parent).pointer;
    union id_value *known = id_table_place(&counting->seats, (uint64_t)file->name.pid);

    if (!known || (node && !seat))
        return false;

    known->pointer = seat;
    file->is_taken = seat != NULL;
    if (node && has_ucx)
        seat->job->ucx_ranks++;
    if (seat && last_seen > seat->job->last_seen_unix_ns)
        seat->job->last_seen_unix_ns = last_seen;
    return seat ? roster_add(&seat->job->roster, seat->rank, &process->trees)
                : add_unseated(counting, &process->trees);
}

static bool count_process(struct counting *counting, struct spool_file *file)
{
    const struct process_life *life = &counting->folder->manifest.head.life;
    struct spooled_process process;
    bool fits = spool_list_read(&counting->folder->spools, file, NULL, &process);

    if (fits && process.trees.whole.root) {
        const struct stats_entry *ucx =
            ucx_counters_take(&counting->ucx, process.trees.whole.root->name);

        if (counting->awaits_command && file->name.pid == life->pid &&
            job_process_last_program(&process.trees.whole)) {
            job_process_set_ending(&process.trees.whole, life);
            counting->awaits_command = false;
        }
        fits = observed_add_to(&counting->observed, &process.trees.whole, file->name.pid,
                               process.birth, process.is_sealed) &&
               (!ucx || process_absorb(&process.trees.whole, ucx));
        if (fits && counting->census)
            fits = place_process(counting, file, &process, ucx != NULL);
        else if (fits && !file->is_taken)
            fits = add_other(counting->others, &process.trees);
    }

    spooled_process_free(&process);
    return fits;
}

/* So that the log tells how even a command that could not be probed ended. */
static bool add_without_spool(struct counting *counting)
{
    const struct manifest *manifest = &counting->folder->manifest;
    struct process_trees process = {0};
    bool fits = job_process_describe(&process, &manifest->head.life, manifest->head.owner,
                                     manifest->texts[MANIFEST_COMMAND]) &&
                observed_add_to_command(&counting->observed, &process.whole);
    const struct stats_entry *ucx =
        fits ? ucx_counters_take(&counting->ucx, process.whole.root->name) : NULL;

    fits =
        fits && (!ucx || process_absorb(&process.whole, ucx)) && add_unseated(counting, &process);
    if (counting->census)
        counting->census->processes++;
    job_process_free(&process);
    return fits;
}

/* After `iotree attach`, the job's processes are those that the observer saw. */
static bool add_watched(struct counting *counting)
{
    bool fits = true;

    STATS_EACH_CHILD (watched, counting->observed.tree.root) {
        struct process_trees process = {0};

        fits = fits && observed_describe(watched, &process) && add_unseated(counting, &process);
        if (counting->census)
            counting->census->processes++;
        job_process_free(&process);
    }
    return fits;
}

static bool add_command(struct counting *counting)
{
    const char *unprobed = counting->folder->manifest.texts[MANIFEST_UNPROBED];

    if (counting->observed.command && strcmp(unprobed, UNPROBED_BY_ATTACHING) == 0)
        return add_watched(counting);
    return add_without_spool(counting);
}

/* Of processes that left no spool, such as static programs. */
static bool add_remaining_ucx(struct counting *counting)
{
    bool fits = true;

    STATS_EACH_CHILD (ucx, counting->ucx.tree.root) {
        struct process_trees process = {0};

        if (fits && ucx_counters_take(&counting->ucx, ucx->name))
            fits = process_absorb(&process.whole, ucx) && add_unseated(counting, &process);
        job_process_free(&process);
    }
    return fits;
}

static struct parallel_job *job_of_launcher(struct census *census, const struct manifest *manifest)
{
    const struct manifest_head *head = &manifest->head;
    struct parallel_job *job = job_with_key(census, key_without_talk(manifest, head->size));

    if (job) {
        job->roster.size = head->size;
        job->lowest_rank = head->rank;
        job->first_pid = head->life.pid;
    }
    return job;
}

static bool seat_loose(struct counting *counting)
{
    const struct manifest *manifest = &counting->folder->manifest;
    struct seat seat = {.rank = manifest->head.rank};

    if (counting->last_seat)
        seat = *counting->last_seat;
    else
        seat.job = job_of_launcher(counting->census, manifest);
    return seat.job && roster_add(&seat.job->roster, seat.rank, &counting->loose);
}

bool census_take(struct census *census, struct job_folder *folder, struct others *others)
{
    struct spool_list *list = &folder->spools;
    struct counting counting = {census, folder, others,
                                .awaits_command = folder->manifest.head.life.pid != 0};
    bool fits =
        observed_read(&counting.observed, list) && ucx_counters_read(&counting.ucx, list->folder);

    for (size_t i = 0; fits && i < list->count; i++)
        if (spool_file_begins_process(list->by_start[i]))
            fits = count_process(&counting, list->by_start[i]);

    if (fits && counting.awaits_command)
        fits = add_command(&counting);
    if (fits && counting.ucx.tree.root)
        fits = add_remaining_ucx(&counting);
    if (fits && counting.loose.whole.root)
        fits = seat_loose(&counting);

    observed_free(&counting.observed);
    ucx_counters_free(&counting.ucx);
    job_process_free(&counting.loose);
    id_table_free(&counting.seats);
    arena_free(&counting.memory);
    return fits;
}

bool census_repeat_others(struct job_folder *folder, struct others *others)
{
    return folder->manifest.head.is_launched || census_take(NULL, folder, others);
}

bool census_add_log(struct census *census, const char *path)
{
    for (const struct parallel_job *job = census->jobs; job; job = job->next)
        if (job->log_path && strcmp(job->log_path, path) == 0)
            return true;

    struct parallel_job *job = job_with_key(census, hash_text(0, path));

    if (job)
        job->log_path = keep(job, path);
    return job && job->log_path;
}

void census_free(struct census *census)
{
    while (census->jobs) {
        struct parallel_job *job = census->jobs;

        census->jobs = job->next;
        roster_free(&job->roster);
        free(job);
    }
}

uint64_t census_key_of(const char *folder)
{
    struct spool_list list;
    uint64_t key = 0;

    spool_list_open(&list, folder);
    for (size_t i = 0; !key && i < list.count; i++) {
        struct spooled_process process = {0};
        const struct stats_tree *whole = &process.trees.whole;

        list.files[i].was_reported = true;
        if (spool_list_read(&list, &list.files[i], &list.files[i + 1], &process) && whole->root)
            key = stats_entry_value(stats_entry_child(whole->root, &rank_class), &rank_class,
                                    RANK_JOB_KEY);
        spooled_process_free(&process);
    }

    spool_list_close(&list);
    return key;
}
