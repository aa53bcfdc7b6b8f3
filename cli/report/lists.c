/* The long lists: metadata calls, failures, latencies, processes and the program's own counters. */
#include "cli/report/report.h"

#include "base/clock.h"
#include "base/human.h"
#include "base/names.h"
#include "joblog/analysis/marked_keys.h"
#include "stats/histogram.h"
#include "stats/schema/process.h"

#include <inttypes.h>

static void list_calls(struct report *report, const struct call_profile *calls)
{
    json_object *floors = json_put_array(report->data, "latency_floors");

    for (unsigned bin = 0; bin < HISTOGRAM_BINS; bin++)
        json_put_ns(floors, NULL, histogram_floor(bin));

    BUFFER_EACH (const struct directory_calls, directory, &calls->directories)
        report_add_row(report, LIST_DIRECTORIES, directory->total.ns,
                       document_directory(directory));
    BUFFER_EACH (const struct failed_calls, failure, &calls->failures)
        report_add_row(report, LIST_FAILURES, failure->cost.ns, document_failure(failure));

    BUFFER_EACH (const struct call_latency, latency, &calls->latencies) {
        json_object *row = document_latency(latency);
        json_object *bins = json_put_array(row, "bins");

        for (unsigned bin = 0; bin < HISTOGRAM_BINS; bin++)
            json_put_count(bins, NULL, latency->bins[bin]);
        report_add_row(report, LIST_LATENCIES, latency->calls, row);
    }
}

/* To the microsecond, since the last digits would not compress. */
static void put_rounded(json_object *row, const char *key, int64_t ns)
{
    int64_t microseconds = (ns + 500) / 1000;

    json_put_real(row, key, (double)microseconds / 1e6);
}

static void put_life(json_object *row, const struct process *process, uint64_t job_start)
{
    json_put_text(row, "name", process->name);
    json_put_text(row, "command", process->command);
    json_put_number(row, "parent", process->parent);
    json_put_count(row, "ending", process->ending);
    json_put_number(row, "status", process->status);

    if (process->start_unix_ns)
        put_rounded(row, "start", (int64_t)(process->start_unix_ns - job_start));
    if (process->end_unix_ns)
        put_rounded(row, "end", (int64_t)(process->end_unix_ns - job_start));
    if (process->ending == PROCESS_KILLED)
        json_put_text(row, "signal", signal_name((int)process->status));
}

/* Either may be NULL. If the list is cut, processes that ended badly stay. */
static void list_process(struct report *report, const struct process *process,
                         const struct worker *worker)
{
    json_object *row = json_put_object(NULL, NULL);
    uint64_t ns = worker ? record_ns_of(worker->io_seconds) : 0;

    json_put_number(row, "rank", process ? process->rank : worker->rank);
    json_put_count(row, "bytes_read", worker ? worker->bytes[READING] : 0);
    json_put_count(row, "bytes_written", worker ? worker->bytes[WRITING] : 0);
    put_rounded(row, "io_time", (int64_t)ns);
    if (process)
        put_life(row, process, job_info_start_unix_ns(&report->analysis.reader.log.job));
    report_add_row(report, LIST_PROCESSES, process && process->status ? UINT64_MAX : ns, row);
}

/* The value is text, since the page's numbers would lose its last digits. */
static void list_counter(struct report *report, const struct stats_entry *node, uint32_t index)
{
    const struct stats_counter *counter = &node->cls->counters[index];
    uint64_t value = stats_shown(counter, node->values[index]);
    json_object *row = json_put_object(NULL, NULL);
    struct buffer text = {0};

    marked_add_node_path(&text, node);
    json_take_text(row, "node", &text);
    json_put_text(row, "name", counter->name);
    json_put_text(row, "help", counter->help);
    json_put_count(row, "unit", counter->unit);

    buffer_format(&text, counter->unit == STATS_NUMBER ? "%" PRId64 : "%" PRIu64, value);
    json_take_text(row, "value", &text);
    report_add_row(report, LIST_COUNTERS, node->values[index] != 0, row);
}

void report_add_lists(struct report *report)
{
    const struct analysis *analysis = &report->analysis;

    list_calls(report, &analysis->calls);

    BUFFER_EACH (struct process *, process, &analysis->usage.processes)
        list_process(report, *process, (*process)->worker);
    BUFFER_EACH (struct worker *, worker, &analysis->usage.workers)
        if (!(*worker)->process)
            list_process(report, NULL, *worker);

    STATS_EACH_BELOW (node, analysis->merged.root)
        for (uint32_t i = 0; (node->cls->flags & STATS_FOREIGN) && i < node->cls->count; i++)
            list_counter(report, node, i);
}
