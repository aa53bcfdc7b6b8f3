/* Gathers a usage's workers, and their time in folders, from a log's trailer. */
#include "joblog/analysis/usage.h"

#include "base/clock.h"
#include "base/hash.h"
#include "joblog/analysis/processes.h"
#include "joblog/analysis/traffic.h"
#include "joblog/darshan/trailer.h"
#include "stats/schema/process.h"

#include <math.h>

static double seconds_into(const struct job_info *job, uint64_t unix_ns)
{
    uint64_t start = job_info_start_unix_ns(job);

    return unix_ns > start ? (double)(unix_ns - start) / NS_PER_SECOND : 0;
}

/* Outside MPI, a team is the children of one parent that run the same program. */
static void add_life(struct worker *worker, const struct job_info *job,
                     const struct stats_entry *process)
{
    const struct stats_entry *first = stats_entry_child(process, &process_class);
    const struct stats_entry *last = stats_entry_last_child(process, &process_class);
    double start = seconds_into(job, stats_entry_value(first, &process_class, PROCESS_START));
    uint64_t end = stats_entry_value(last, &process_class, PROCESS_END);
    struct process_note note;

    worker->start = worker->team ? fmin(worker->start, start) : start;
    worker->end = fmax(worker->end, end ? seconds_into(job, end) : INFINITY);

    process_note_fill(&note, process);
    if (stats_entry_child(process, &rank_class))
        worker->team = ALL_RANKS;
    else if (!worker->team)
        worker->team = hash_bytes(stats_entry_value(first, &process_class, PROCESS_PARENT_ID),
                                  note.program, strlen(note.program));
}

/* `share` is how much of the time in directories delayed the job. */
static bool add_place(struct usage *usage, struct worker *worker, const struct stats_entry *place,
                      double share)
{
    bool is_system = stats_entry_is(place, &system_class);

    STATS_EACH_CHILD (child, place) {
        const struct module *module = is_system ? module_of_entry(child) : NULL;
        uint64_t traffic[TRAFFIC_COUNTERS_COUNT] = {0};
        double ns = 0;

        if (module == &modules[LAYER_POSIX] || module == &modules[LAYER_STDIO]) {
            traffic_add_entry(traffic, child);
            ns = (double)traffic_time(traffic);
        } else if (stats_entry_is(child, &directory_class)) {
            ns = share *
                 (double)stats_entry_value(child, &directory_class, DIRECTORY_UNRECORDED_TIME);
        }

        /* The files of MPI itself and of a launcher are not the job's. */
        if (ns <= 0 || (is_system && child->name[0] == '<'))
            continue;

        struct folder_use *folder =
            usage_folder(usage, child->name, strlen(child->name), is_system);
        if (!folder)
            return false;

        struct portion portion = {worker, .wall = &folder->wall, .seconds = ns / NS_PER_SECOND};

        folder->file_calls += traffic_calls(traffic);
        buffer_add(&usage->portions, &portion, sizeof portion);
    }
    return !usage->portions.failed;
}

bool usage_add_process(struct usage *usage, const struct job_info *job,
                       const struct stats_entry *process)
{
    struct worker *worker = NULL;

    if (stats_entry_child(process, &process_class)) {
        if (!(worker = usage_worker(usage, trailer_process_rank(process))))
            return false;
        add_life(worker, job, process);
    }

    STATS_EACH_CHILD (child, process)
        if ((stats_entry_is(child, &mount_class) || stats_entry_is(child, &system_class)) &&
            !add_place(usage, worker, child, calls_share_of_one_rank(child, job->ranks)))
            return false;
    return true;
}
