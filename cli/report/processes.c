/* A row for each process of the trailer, and for each rank that is known only by its records. */
#include "base/clock.h"
#include "cli/report/report.h"
#include "joblog/darshan/trailer.h"
#include "stats/schema/process.h"

struct rank_totals *report_rank(struct report *report, int64_t rank)
{
    union id_value *place = id_table_place(&report->rank_places, (uint64_t)rank);
    const struct rank_totals fresh = {.rank = rank};

    if (place && !place->number) {
        buffer_add(&report->ranks, &fresh, sizeof fresh);
        place->number = report->ranks.size / sizeof fresh;
    }
    if (!place || report->ranks.failed)
        return NULL;
    return (struct rank_totals *)(void *)report->ranks.bytes + place->number - 1;
}

/* If the list is cut, those that ended badly stay. */
static struct buffer *start_row(struct report *report, const struct rank_totals *totals,
                                bool ended_badly)
{
    uint64_t weight = ended_badly ? UINT64_MAX : totals->ns + totals->mpiio_ns;
    struct buffer *row = json_list_row(&report->lists[LIST_PROCESSES], weight);

    json_add_number(row, "rank", totals->rank);
    json_add_rounded(row, "read", totals->read);
    json_add_rounded(row, "written", totals->written);
    json_add_rounded_ns(row, "seconds", totals->ns);
    json_add_rounded_ns(row, "mpiio_seconds", totals->mpiio_ns);
    return row;
}

/* Under system prefixes, and in calls that no file's record has. */
static uint64_t time_outside_records(const struct stats_entry *process)
{
    uint64_t traffic[TRAFFIC_COUNTERS_COUNT] = {0};

    STATS_EACH_CHILD (place, process) {
        STATS_EACH_CHILD (entry, place) {
            if (stats_entry_is(entry, &directory_class))
                traffic[TRAFFIC_META_TIME] +=
                    stats_entry_value(entry, &directory_class, DIRECTORY_UNRECORDED_TIME);
            else if (stats_entry_is(place, &system_class) &&
                     module_of_entry(entry) != &modules[LAYER_MPIIO])
                traffic_add_entry(traffic, entry);
        }
    }
    return traffic_time(traffic);
}

static void add_moment(struct buffer *row, const char *key, uint64_t unix_ns, uint64_t job_start)
{
    if (unix_ns)
        json_add_finite(row, key, (double)(int64_t)(unix_ns - job_start) / NS_PER_SECOND);
}

static void list_process(struct report *report, const struct stats_entry *process,
                         const struct rank_totals *totals)
{
    const struct stats_entry *first = stats_entry_child(process, &process_class);
    const struct stats_entry *last = stats_entry_last_child(process, &process_class);
    uint64_t job_start = job_info_start_unix_ns(&report->log.job);
    uint64_t ending = stats_entry_value(last, &process_class, PROCESS_ENDING);
    int64_t status = (int64_t)stats_entry_value(last, &process_class, PROCESS_STATUS);
    struct buffer *row = start_row(report, totals, status != 0);

    json_add_line(row, "name", process->name);
    json_add_line(row, "command", last->name);
    json_add_count(row, "parent", stats_entry_value(first, &process_class, PROCESS_PARENT_ID));
    add_moment(row, "start", stats_entry_value(first, &process_class, PROCESS_START), job_start);
    add_moment(row, "end", stats_entry_value(last, &process_class, PROCESS_END), job_start);
    json_add_count(row, "ending", ending);
    json_add_number(row, "status", status);
    if (ending == PROCESS_KILLED)
        json_add_line(row, "signal", sigabbrev_np((int)status));
}

/* A process inside another was merged into it, and has no counts left. */
static bool add_process(struct report *report, const struct stats_entry *process, bool is_merged)
{
    struct rank_totals totals = {.rank = trailer_process_rank(process)};

    if (!stats_entry_child(process, &process_class))
        return true;

    if (totals.rank >= 0 && !is_merged) {
        struct rank_totals *known = report_rank(report, totals.rank);

        if (!known)
            return false;
        if (!known->has_process)
            totals = *known;
        known->has_process = true;
    }

    totals.ns += time_outside_records(process);
    list_process(report, process, &totals);

    STATS_EACH_CHILD (child, process)
        if (stats_entry_is(child, &stats_root_class) && !add_process(report, child, true))
            return false;
    return true;
}

static bool add_trailer(struct report *report)
{
    struct stats_tree tree = {0};
    struct stats_tree own = {0};
    bool has_memory = stats_tree_add(&own, NULL, &stats_root_class, "", 0) != NULL;

    while (has_memory && log_next_tree(&report->log, &tree))
        STATS_EACH_CHILD (child, tree.root)
            has_memory = has_memory && add_process(report, child, false) &&
                         own_counters_merge(&own, own.root, child);

    if (has_memory)
        own_counters_list(&report->lists[LIST_COUNTERS], &own);
    stats_tree_free(&own);
    stats_tree_free(&tree);
    return has_memory;
}

void report_add_processes(struct report *report)
{
    if (log_start_trailer(&report->log) && !add_trailer(report))
        report->json.failed = true;

    const struct rank_totals *ranks = (const void *)report->ranks.bytes;

    for (size_t i = 0; i < report->ranks.size / sizeof *ranks; i++)
        if (!ranks[i].has_process)
            start_row(report, &ranks[i], false);
}
