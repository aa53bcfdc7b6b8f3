/* Metadata calls by kind and directory, failures, latencies, and the system prefixes. */
#include "cli/report/report.h"
#include "stats/histogram.h"

static void add_cost(struct buffer *json, struct call_cost cost)
{
    json_add_count(json, "calls", cost.calls);
    json_add_rounded_ns(json, "seconds", cost.ns);
}

static void add_kinds(struct buffer *json, const struct call_cost *kinds)
{
    json_open_group(json, "kinds", '[');
    for (enum call_kind kind = 0; kind < METADATA_KIND_COUNT; kind++) {
        if (kinds[kind].calls == 0)
            continue;

        json_open_group(json, NULL, '{');
        json_add_line(json, "kind", call_kind_words[kind]);
        add_cost(json, kinds[kind]);
        buffer_add_char(json, '}');
    }
    buffer_add_char(json, ']');
}

static void list_directory(struct json_list *list, const struct directory_calls *directory)
{
    struct buffer *row = json_list_row(list, directory->total.ns);

    json_add_line(row, "path", directory->path);
    json_add_flag(row, "is_system", directory->is_system);
    add_cost(row, directory->total);
    json_add_count(row, "missing", directory->missing.calls);
    json_add_count(row, "listed", directory->listed_entries);
    add_kinds(row, directory->kinds);
}

static void list_failure(struct json_list *list, const struct failed_calls *failure)
{
    struct buffer *row = json_list_row(list, failure->cost.ns);

    json_add_line(row, "path", failure->directory);
    json_add_flag(row, "is_system", failure->is_system);
    json_add_line(row, "what", failure->what);
    add_cost(row, failure->cost);
}

static void list_latency(struct json_list *list, const struct call_latency *latency)
{
    struct buffer *row = json_list_row(list, latency->calls);

    json_add_line(row, "mount", latency->mount);
    json_add_line(row, "kind", latency->kind);
    json_add_count(row, "calls", latency->calls);
    json_add_rounded_ns(row, "median", latency->median_ns);
    json_add_rounded_ns(row, "p99", latency->p99_ns);
    json_add_rounded_ns(row, "max", latency->max_ns);

    json_open_group(row, "bins", '[');
    for (unsigned bin = 0; bin < HISTOGRAM_BINS; bin++)
        json_add_count(row, NULL, latency->bins[bin]);
    buffer_add_char(row, ']');
}

static void add_system_prefixes(struct buffer *json, const struct stats_tree *system)
{
    json_open_group(json, "prefixes", '[');
    STATS_EACH_CHILD (prefix, system->root) {
        json_open_group(json, NULL, '{');
        json_add_line(json, "path", prefix->name);
        add_cost(json,
                 (struct call_cost){traffic_calls(prefix->values), traffic_time(prefix->values)});
        json_add_count(json, "read", prefix->values[TRAFFIC_BYTES_READ]);
        json_add_count(json, "written", prefix->values[TRAFFIC_BYTES_WRITTEN]);
        buffer_add_char(json, '}');
    }
    buffer_add_char(json, ']');
}

void report_add_calls(struct report *report)
{
    const struct call_profile *calls = &report->profile.calls;
    struct buffer *json = &report->json;
    uint64_t unrecorded_ns = 0;

    for (size_t i = 0; i < calls->directory_count; i++)
        if (!calls->directories[i].is_system)
            unrecorded_ns += calls->directories[i].unrecorded_ns;
    json_add_rounded_ns(json, "unrecorded_seconds", unrecorded_ns);

    add_kinds(json, calls->kinds);
    add_system_prefixes(json, &report->profile.system);

    json_open_group(json, "latency_floors", '[');
    for (unsigned bin = 0; bin < HISTOGRAM_BINS; bin++)
        json_add_rounded_ns(json, NULL, histogram_floor(bin));
    buffer_add_char(json, ']');

    for (size_t i = 0; i < calls->directory_count; i++)
        list_directory(&report->lists[LIST_DIRECTORIES], &calls->directories[i]);
    for (size_t i = 0; i < calls->failure_count; i++)
        list_failure(&report->lists[LIST_FAILURES], &calls->failures[i]);
    for (size_t i = 0; i < calls->latency_count; i++)
        list_latency(&report->lists[LIST_LATENCIES], &calls->latencies[i]);
}
