#include "cli/summary/kernel.h"

#include "cli/summary/figures.h"
#include "cli/table.h"
#include "joblog/analysis/kernel_keys.h"

/* A shorter run has too few of the observer's rounds to divide, and a smaller share is noise. */
static const double least_run = 0.1;
static const double least_share = 0.01;

/* The stall time scatters, so less than this share of the run is not called hidden. */
static const double large_share = 0.1;

static void print_waits(struct buffer *text, const json_object *document)
{
    const json_object *waits = json_get(document, "waits");
    double run = json_get_real(document, "run_time");
    const char *lead = "Its time: ";

    for (enum wait_kind kind = 0; waits && run >= least_run && kind < WAIT_KINDS; kind++) {
        if (json_get_real(waits, wait_words[kind].key) >= least_share * run) {
            buffer_format(text, "%s%s %s", lead, wait_words[kind].title,
                          SECONDS(waits, wait_words[kind].key));
            lead = ", ";
        }
    }
    if (*lead == ',')
        buffer_add_text(text, ".\n");
}

static void print_hidden(struct buffer *text, const json_object *document)
{
    double hidden = json_get_real(document, "hidden_time");

    if (hidden > 0 && hidden >= large_share * json_get_real(document, "run_time"))
        buffer_format(text, "Another %s of file I/O was hidden: the job was not waiting for it.\n",
                      SECONDS(document, "hidden_time"));
}

/* Some network file systems leave what they fetch out of the kernel's count. */
static void print_sources(struct buffer *text, const json_object *document)
{
    const json_object *kernel = json_get(document, "kernel");
    bool may_be_pipes =
        json_get_count(kernel, "unexplained_read") && json_get_count(kernel, "cached_read");
    bool may_be_server = json_get_flag(document, "has_remote_files");

    if (json_get_count(kernel, "cached_read") + json_get_count(kernel, "storage_read") == 0)
        return;

    buffer_format(text, "Reads took %s from storage and %s from the page cache%s%s.\n",
                  BYTES(kernel, "storage_read"), BYTES(kernel, "cached_read"),
                  may_be_pipes ? ", pipes or sockets" : "",
                  may_be_server ? " or a file server" : "");
}

static void print_other_ways(struct buffer *text, const json_object *document)
{
    const json_object *total = json_get(document, "total");
    const json_object *rings = json_get(document, "rings");
    const json_object *file = json_first(json_get(document, "busiest_mappings"));

    if (file) {
        bool is_alone =
            json_get_count(file, "bytes_mapped") == json_get_count(total, "bytes_mapped");
        size_t start = text->size;

        buffer_format(text, "Mappings touched %s%s ", BYTES(total, "bytes_mapped"),
                      is_alone ? " of" : ", most of");
        human_add_path(text, json_get_text(file, "path"), SCREEN_WIDTH - 1 - (text->size - start));
        buffer_add_text(text, ".\n");
    }
    if (json_get_count(rings, "requests"))
        buffer_format(text, "io_uring made %s of the reads and writes, at a mean depth of %.1f.\n",
                      COUNT(rings, "requests"), json_get_real(rings, "mean_depth"));
}

void summary_stops_line(struct buffer *text, const json_object *document)
{
    const json_object *tracer = json_get(document, "tracer");

    if (tracer)
        buffer_format(text,
                      "The tracer stopped %s calls, which added up to %s to the run and nothing to "
                      "their times.\n",
                      COUNT(tracer, "calls"), SECONDS(tracer, "delay"));
}

void summary_kernel_lines(struct buffer *text, const json_object *document)
{
    print_waits(text, document);
    summary_stops_line(text, document);
    print_hidden(text, document);
    print_sources(text, document);
    print_other_ways(text, document);
}

void summary_ledgers(struct buffer *text, const json_object *document, size_t most)
{
    struct libscols_table *table =
        TABLE_CREATE(">pid", ">read", ">written", ">from storage", ">to storage", ">in calls",
                     ">in faults", ">processor", "by the kernel");

    JSON_EACH (process, json_get(document, "ledgers")) {
        double used = json_get_real(process, "user_time") + json_get_real(process, "system_time");

        if (process_at < most)
            TABLE_ADD(table, json_get_text(process, "pid"), BYTES(process, "read"),
                      BYTES(process, "written"), BYTES(process, "storage_read"),
                      BYTES(process, "storage_written"), SECONDS(process, "call_time"),
                      SECONDS(process, "fault_time"), human_seconds(used).text,
                      json_get_text(process, "program"));
    }
    table_print(text, table, SCREEN_WIDTH);
}

void summary_waited_files(struct buffer *text, const json_object *document, size_t most)
{
    struct libscols_table *table = TABLE_CREATE(">stall", ">in calls", ">in faults", "waited for");

    JSON_EACH (file, json_get(document, "waited_files")) {
        const char *path = json_get_text(file, "path");

        if (file_at < most)
            TABLE_ADD(table, SECONDS(file, "stall_time"), SECONDS(file, "call_time"),
                      SECONDS(file, "fault_time"), *path ? path : UNNAMED_ROW);
    }
    table_print(text, table, SCREEN_WIDTH);
}
