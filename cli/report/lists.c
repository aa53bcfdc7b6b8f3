/* The long lists: metadata calls, failures, latencies, datasets and the program's own counters. */
#include "cli/report/report.h"

#include "base/human.h"
#include "joblog/analysis/listings.h"
#include "joblog/analysis/marked_keys.h"
#include "stats/histogram.h"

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

static bool list_dataset(void *report, json_object *row)
{
    report_add_row(report, LIST_DATASETS, record_ns_of(json_get_real(row, "call_time")), row);
    return true;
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
    report->row_text.failed |= list_datasets(analysis, list_dataset, report) == SIZE_MAX;

    STATS_EACH_BELOW (node, analysis->merged.root)
        for (uint32_t i = 0; (node->cls->flags & STATS_FOREIGN) && i < node->cls->count; i++)
            list_counter(report, node, i);
}
