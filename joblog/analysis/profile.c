#include "joblog/analysis/profile.h"

#include "base/clock.h"
#include "joblog/analysis/overlap.h"
#include "joblog/darshan/trailer.h"
#include "stats/missing.h"
#include "stats/schema/process.h"

/* What is needed only while the log is read. Functions give false when memory runs out. */
struct reading {
    struct profile *profile;
    struct log_reader *log;
    const struct path_filter *filter;
    struct id_table files;      /* the entries of the ids met in this module */
    struct id_table rank_times; /* nanoseconds in records of one rank */
    uint64_t shared_time;       /* and in shared records, which every rank waits for */
    struct overlap overlap;
};

static bool is_wanted(const struct reading *reading, const char *path)
{
    return !reading->filter || reading->filter->accepts(path, reading->filter->context);
}

static struct stats_entry *file_entry(struct reading *reading, const struct record *record,
                                      const char *name)
{
    union id_value *known = id_table_place(&reading->files, record->id);

    if (!known)
        return NULL;

    if (!known->pointer) {
        /* A dataset or variable is no file, and has no place among the directories. */
        known->pointer = record->module->has_file_id
                             ? reading->profile->files.root
                             : directories_find_or_add(&reading->profile->files, name);
        reading->profile->layers[module_id(record->module)][TRAFFIC_FILES]++;
    }
    return known->pointer;
}

static bool add_rank_time(struct reading *reading, int64_t rank, uint64_t ns)
{
    struct busiest_process *busiest = &reading->profile->busiest;

    if (rank < 0 || ns == 0) {
        reading->shared_time += ns;
        return true;
    }

    union id_value *total = id_table_place(&reading->rank_times, (uint64_t)rank);
    if (!total)
        return false;

    total->number += ns;
    if (total->number > busiest->ns) {
        busiest->ns = total->number;
        busiest->rank = rank;
    }
    return true;
}

static bool add_record(struct reading *reading, const struct record *record)
{
    struct profile *profile = reading->profile;
    const char *name = log_name(reading->log, record->id);
    uint64_t traffic[TRAFFIC_COUNTERS_COUNT] = {0};

    if (!name || !*name)
        name = "<unnamed>";
    if (!is_wanted(reading, name))
        return true;

    if (!usage_add_record(&profile->usage, reading->log, record, name))
        return false;

    struct stats_entry *file = file_entry(reading, record, name);
    if (!file)
        return false;

    traffic_add_record(traffic, record);
    stats_merge(&traffic_class, profile->layers[module_id(record->module)], traffic);
    if (!record->module->has_file_id)
        file->values[TRAFFIC_FILES] = 1;
    if (traffic_is_of_library(record->module))
        return true;

    if (traffic[TRAFFIC_MAPS] > 0 && file->values[TRAFFIC_MAPS] == 0)
        profile->mapped_files++;

    uint64_t ns = traffic_rank_time(record);

    return overlap_add(&reading->overlap, record, traffic, file->values, &ns) &&
           add_rank_time(reading, record->rank, ns);
}

static bool add_module(struct reading *reading, unsigned id)
{
    struct record record;
    bool has_memory = true;

    if (!log_can_read_module(reading->log, id))
        return true;

    log_start_module(reading->log, id);
    while (has_memory && log_next_record(reading->log, &record))
        has_memory = add_record(reading, &record);

    id_table_free(&reading->files);
    return has_memory;
}

/* Also adds their time to `ns`. */
static bool add_system_prefixes(struct reading *reading, const struct stats_entry *system,
                                uint64_t *ns)
{
    struct stats_tree *tree = &reading->profile->system;

    STATS_EACH_CHILD (child, system) {
        const struct module *module = module_of_entry(child);
        uint64_t traffic[TRAFFIC_COUNTERS_COUNT] = {0};

        /* The POSIX calls beneath MPI-IO and the libraries are under the same prefix. */
        if (module != &modules[LAYER_MPIIO] && !traffic_is_of_library(module))
            traffic_add_entry(traffic, child);
        if (!is_wanted(reading, child->name) || traffic_calls(traffic) == 0)
            continue;

        struct stats_entry *prefix =
            stats_tree_find_or_add(tree, tree->root, &traffic_class, child->name);
        if (!prefix)
            return false;

        stats_merge(&traffic_class, prefix->values, traffic);
        *ns += traffic_time(traffic);
    }
    return true;
}

/* Also adds to `ns` the time that no record has. */
static bool add_calls(struct reading *reading, const struct stats_entry *place, uint64_t *ns)
{
    uint64_t unrecorded = 0;
    bool has_memory =
        calls_add_place(&reading->profile->calls, place, reading->filter, &unrecorded);

    *ns += (uint64_t)((double)unrecorded * calls_share_of_one_rank(place, reading->log->job.ranks));
    return has_memory;
}

static bool add_process(struct reading *reading, const struct stats_entry *process)
{
    struct profile *profile = reading->profile;
    int64_t rank = trailer_process_rank(process);
    uint64_t ns = id_table_get(&reading->rank_times, (uint64_t)rank).number;

    STATS_EACH_CHILD (child, process) {
        blind_spots_add(profile->blind_spots, child);
        if (stats_entry_is(child, &stats_missing_class)) {
            profile->missed_calls += stats_entry_value(child, &stats_missing_class, MISSING_CALLS);
            profile->untraced_calls +=
                stats_entry_value(child, &stats_missing_class, MISSING_TRACED_CALLS);
        }
        if (stats_entry_is(child, &mount_class))
            profile->folded_calls += stats_entry_value(child, &mount_class, MOUNT_FOLDED_CALLS);
        if (stats_entry_is(child, &system_class) && !add_system_prefixes(reading, child, &ns))
            return false;
        if ((stats_entry_is(child, &system_class) || stats_entry_is(child, &mount_class)) &&
            !add_calls(reading, child, &ns))
            return false;
    }

    if (!usage_add_process(&profile->usage, &reading->log->job, process))
        return false;

    if (!stats_entry_child(process, &process_class)) {
        reading->shared_time += ns;
        return true;
    }

    process_tally_add(&profile->processes, process);
    if (ns >= profile->busiest.ns) {
        profile->busiest.ns = ns;
        profile->busiest.rank = rank;
        process_note_fill(&profile->busiest.note, process);
    }
    return true;
}

static bool add_job_tree(struct reading *reading, const struct stats_tree *tree)
{
    struct profile *profile = reading->profile;

    STATS_EACH_CHILD (child, tree->root) {
        if (stats_entry_is(child, &stats_root_class) && !add_process(reading, child))
            return false;

        if (stats_entry_is(child, &unprobed_class)) {
            profile->unprobed =
                arena_copy_text(&profile->system.memory, child->name, strlen(child->name));
            if (!profile->unprobed)
                return false;
        }
    }
    return true;
}

static bool add_trailer(struct reading *reading)
{
    struct stats_tree tree = {0};
    bool has_memory = true;

    if (!log_start_trailer(reading->log))
        return true;

    while (has_memory && log_next_tree(reading->log, &tree))
        has_memory = add_job_tree(reading, &tree);

    stats_tree_free(&tree);
    return has_memory;
}

static bool add_log(struct reading *reading)
{
    struct profile *profile = reading->profile;

    if (!stats_tree_add(&profile->files, NULL, &traffic_class, "", 0) ||
        !stats_tree_add(&profile->system, NULL, &traffic_class, "", 0))
        return false;

    bool has_memory = add_module(reading, LAYER_MPIIO);

    for (unsigned id = 0; has_memory && id < MODULE_IDS; id++)
        has_memory = id == LAYER_MPIIO || add_module(reading, id);
    overlap_finish(&reading->overlap);
    usage_add_layouts(&profile->usage, reading->log);
    if (!has_memory || !add_trailer(reading) || !calls_finish(&profile->calls) ||
        !usage_finish(&profile->usage, &reading->log->job, &profile->calls))
        return false;

    directories_roll_up(profile->files.root);
    directories_roll_up(profile->system.root);
    profile->busiest.ns += reading->shared_time;
    return true;
}

bool profile_read(struct profile *profile, struct log_reader *log, const struct path_filter *filter)
{
    struct reading reading = {.profile = profile, .log = log, .filter = filter};

    *profile = (struct profile){.busiest.rank = -1};
    if (!add_log(&reading))
        log_fail(log, "no memory to add up its records");

    id_table_free(&reading.rank_times);
    return !log_failed(log);
}

void profile_free(struct profile *profile)
{
    stats_tree_free(&profile->files);
    stats_tree_free(&profile->system);
    calls_free(&profile->calls);
    usage_free(&profile->usage);
}

double profile_io_share(const struct profile *profile, const struct job_info *job)
{
    double run_seconds = job_info_run_seconds(job);

    return run_seconds > 0 ? (double)profile->busiest.ns / NS_PER_SECOND / run_seconds : 0;
}
