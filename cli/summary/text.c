#include "cli/summary/text.h"

#include "cli/summary/figures.h"
#include "cli/summary/kernel.h"
#include "cli/summary/marked.h"
#include "cli/table.h"
#include "joblog/analysis/document.h"
#include "joblog/analysis/notes.h"

#include <inttypes.h>

enum { SCREEN_LINES = 24, LONGEST_JOB_ID = 32 };
enum { MOST_FAILURES = 10, MOST_EPOCHS = 100, FINDING_INDENT = 11, LONGEST_FUNCTION = 40 };

#define FILES(traffic) (json_get_count(traffic, "files") ? COUNT(traffic, "files") : "-")

/* How much of each list is printed. */
struct detail {
    size_t full_findings;
    size_t findings;
    size_t files;
    size_t directories;
    size_t phases;
    bool is_full; /* with the tables that a screen has no room for */
};

uint64_t summary_process_count(const json_object *document)
{
    uint64_t processes = json_get_count(json_get(document, "processes"), "total");

    return processes ? processes : json_get_count(document, "ranks");
}

static void print_job(struct buffer *text, const json_object *document)
{
    uint64_t processes = summary_process_count(document);
    struct human started =
        human_moment(json_get_number(document, "start_time"), MOMENT_FORMAT, "at an unknown time");

    human_add_text(text, json_get_text(document, "command"), SCREEN_WIDTH);
    buffer_add_text(text, "\nJob ");
    if (json_get(document, "scheduler_job_id"))
        human_add_text(text, json_get_text(document, "scheduler_job_id"), LONGEST_JOB_ID);
    else
        buffer_add_signed(text, json_get_number(document, "job_id"));
    buffer_format(text, " started %s and ran for %s, in %" PRIu64 " process%s.\n", started.text,
                  SECONDS(document, "run_time"), processes, human_plural(processes, "es"));
}

static void print_endings(struct buffer *text, const json_object *document, bool has_dismissed)
{
    static const char *const outcomes[] = {"failed", "killed", "unseen", "dismissed"};

    for (size_t i = 0; i < COUNT_OF(outcomes) - !has_dismissed; i++) {
        const char *sentence = json_get_text(json_get(document, "endings"), outcomes[i]);

        if (sentence)
            buffer_format(text, "%s\n", sentence);
    }
}

static void print_busiest_process(struct buffer *text, const json_object *document)
{
    const json_object *busiest = json_get(document, "busiest_process");
    bool has_ranks = json_get_number(document, "ranks") > 1;
    bool has_processes = json_get_count(json_get(document, "processes"), "total") > 1;
    double percent = 100 * json_get_real(busiest, "io_share");

    /* For one process without threads, the verdict has said it. */
    if (!has_processes && !has_ranks && percent <= 100)
        return;

    if (has_processes) {
        buffer_add_text(text, "The busiest process (");
        notes_add_process(text, busiest);
        buffer_add_char(text, ')');
    } else {
        buffer_add_text(text, has_ranks ? "The busiest rank" : "The process");
    }
    buffer_format(text, " spent %s in I/O, %.*f%% of the run.\n", SECONDS(busiest, "io_time"),
                  percent < 10, percent);
    if (percent > 100.5)
        buffer_add_text(text, "That adds up threads that ran at once.\n");
}

static void print_layers(struct buffer *text, const json_object *document)
{
    if (json_length(json_get(document, "stack")) == 0) {
        buffer_add_text(text, document_is_attached(document) ? "" : "No file I/O was counted.\n");
        return;
    }

    struct libscols_table *table =
        TABLE_CREATE("layer", ">files", ">opens", ">reads", ">read", ">read rate", ">writes",
                     ">written", ">write rate", ">other", ">time");

    JSON_EACH (layer, json_get(document, "stack"))
        TABLE_ADD(table, json_get_text(layer, "name"), FILES(layer), COUNT(layer, "opens"),
                  COUNT(layer, "reads"), BYTES(layer, "bytes_read"), RATE(layer, "read_rate"),
                  COUNT(layer, "writes"), BYTES(layer, "bytes_written"), RATE(layer, "write_rate"),
                  COUNT(layer, "other_calls"), SECONDS(layer, "io_time"));
    table_print(text, table, SIZE_MAX);
    print_busiest_process(text, document);
}

static void add_paths(struct libscols_table *table, const json_object *paths, size_t most)
{
    JSON_EACH (path, paths) {
        uint64_t calls = json_get_count(path, "opens") + json_get_count(path, "reads") +
                         json_get_count(path, "writes") + json_get_count(path, "other_calls");

        if (path_at < most)
            TABLE_ADD(table, FILES(path), BYTES(path, "bytes_read"), BYTES(path, "bytes_written"),
                      human_count(calls).text, SECONDS(path, "io_time"),
                      json_get_text(path, "path"));
    }
}

/* The directories have headings of their own, in the same columns. */
static void print_paths(struct buffer *text, const json_object *document, struct detail detail)
{
    const json_object *files = json_get(document, "busiest_files");
    const json_object *directories = json_get(document, "busiest_directories");
    struct libscols_table *table =
        TABLE_CREATE(">files", ">read", ">written", ">calls", ">time",
                     json_length(files) ? "busiest files" : "busiest directories");

    add_paths(table, files, detail.files);
    if (json_length(files) > 0 && json_length(directories) > 0 && detail.directories > 0)
        TABLE_ADD(table, "files", "read", "written", "calls", "time", "busiest directories");
    add_paths(table, directories, detail.directories);
    table_print(text, table, SCREEN_WIDTH);
}

/* One blank line, also after a section that turned out empty. */
static void end_section(struct buffer *text)
{
    if (text->size >= 2 && text->bytes[text->size - 2] != '\n')
        buffer_add_char(text, '\n');
}

/* What is timed of a listing is each of its several calls. */
static const char *timed_kind(const json_object *latency)
{
    const char *kind = json_get_text(latency, "kind");

    return strcmp(kind, call_kind_words[CALL_LISTING]) == 0 ? "calls within listings" : kind;
}

static void print_calls(struct buffer *text, const json_object *document)
{
    struct libscols_table *kinds = TABLE_CREATE("metadata", ">calls", ">time", "most in");
    struct libscols_table *failures = TABLE_CREATE("failure", ">calls", ">time", "directory");
    struct libscols_table *latencies =
        TABLE_CREATE("latency", ">calls", ">median", ">99%", ">maximum", "mount");

    for (enum call_kind kind = 0; kind < METADATA_KIND_COUNT; kind++) {
        const json_object *cost = json_get(json_get(document, "metadata"), call_kind_words[kind]);

        if (cost)
            TABLE_ADD(kinds, call_kind_words[kind], COUNT(cost, "calls"), SECONDS(cost, "time"),
                      json_get_text(cost, "most_in"));
    }
    JSON_EACH (failure, json_get(document, "failures"))
        if (failure_at < MOST_FAILURES)
            TABLE_ADD(failures, json_get_text(failure, "what"), COUNT(failure, "calls"),
                      SECONDS(failure, "time"), json_get_text(failure, "directory"));
    JSON_EACH (latency, json_get(document, "latencies"))
        TABLE_ADD(latencies, timed_kind(latency), COUNT(latency, "calls"),
                  SECONDS(latency, "median"), SECONDS(latency, "p99"), SECONDS(latency, "max"),
                  json_get_text(latency, "mount"));

    table_print(text, kinds, SCREEN_WIDTH);
    end_section(text);
    table_print(text, failures, SCREEN_WIDTH);
    end_section(text);
    table_print(text, latencies, SCREEN_WIDTH);
}

/* Words that are escaped already, broken at spaces into indented lines. */
static void print_wrapped(struct buffer *text, const char *lead, const char *words)
{
    for (; *words; lead = "") {
        size_t length = strlen(words);
        size_t room = SCREEN_WIDTH - FINDING_INDENT;
        const char *space = length > room ? memrchr(words, ' ', room + 1) : NULL;

        if (space)
            length = (size_t)(space - words);
        buffer_format(text, "%*s%.*s\n", FINDING_INDENT, lead, (int)length, words);
        words += length + (space != NULL);
    }
}

static void print_site(struct buffer *text, const json_object *sites)
{
    const json_object *first = json_first(sites);
    const char *more = json_length(sites) > 1 ? " and others" : "";
    size_t start = text->size;

    if (!first)
        return;

    buffer_format(text, "%*s", FINDING_INDENT, "at: ");
    human_add_text(text, json_get_text(first, "function"), LONGEST_FUNCTION);
    buffer_add_text(text, " (");

    size_t used = MIN(text->size - start, FINDING_INDENT + LONGEST_FUNCTION + 2);

    human_add_path(text, json_get_text(first, "file"),
                   SCREEN_WIDTH - used - strlen(more) - strlen(":999999)"));
    if (json_get_count(first, "line"))
        buffer_format(text, ":%" PRIu64, json_get_count(first, "line"));
    buffer_format(text, ")%s\n", more);
}

static void print_finding(struct buffer *text, const json_object *finding, bool in_full)
{
    const json_object *places = json_get(finding, "places");
    bool is_bound = json_get_flag(finding, "is_upper_bound");

    buffer_format(text, "%s%*s  %s (%s)\n", is_bound ? "up to " : "",
                  is_bound ? 0 : FINDING_INDENT - 2, SECONDS(finding, "seconds"),
                  json_get_text(finding, "message"), json_get_text(finding, "rule"));
    if (!in_full)
        return;

    print_wrapped(text, "", json_get_text(finding, "evidence"));
    if (json_length(places) > 0) {
        const char *more = json_length(places) > 1 ? " and others" : "";

        buffer_format(text, "%*s", FINDING_INDENT, "in: ");
        human_add_path(text, json_get_text(json_first(places), "path"),
                       SCREEN_WIDTH - FINDING_INDENT - strlen(more));
        buffer_format(text, "%s\n", more);
    }
    print_site(text, json_get(finding, "sites"));
    print_wrapped(text, "try: ", json_get_text(finding, "advice"));
}

static void print_verdict(struct buffer *text, const json_object *document, struct detail detail)
{
    buffer_format(text, "%s\n", json_get_text(document, "verdict"));
    JSON_EACH (finding, json_get(document, "findings"))
        if (finding_at < detail.findings)
            print_finding(text, finding, finding_at < detail.full_findings);
}

static void print_phase_findings(struct buffer *text, const json_object *document)
{
    JSON_EACH (phase, json_get(document, "phases")) {
        JSON_EACH (finding, json_get(phase, "findings")) {
            if (finding_at == 0) {
                end_section(text);
                buffer_add_text(text, "In the phase ");
                human_add_text(text, json_get_text(phase, "name"), SCREEN_WIDTH / 2);
                buffer_add_text(text, ":\n");
            }
            print_finding(text, finding, true);
        }
    }
}

static void print_marked(struct buffer *text, const json_object *document)
{
    print_phase_findings(text, document);
    end_section(text);
    summary_epochs(text, document, MOST_EPOCHS);
    end_section(text);
}

static void print_sentences(struct buffer *text, const json_object *sentences)
{
    JSON_EACH (sentence, sentences)
        buffer_format(text, "Note: %s\n", json_object_get_string(sentence));
}

void summary_notes(struct buffer *text, json_object *document)
{
    print_sentences(text, json_get(document, "notes"));
}

/* Then the busiest files are not those that the job waited for. */
static bool is_stall_uncounted(const json_object *document)
{
    double stall = json_get_real(document, "stall_time");

    return document_is_attached(document) ||
           (stall > 2 * json_get_real(document, "io_time") &&
            stall >= LEAST_IO_SHARE * json_get_real(document, "run_time"));
}

static void print_screen(struct buffer *text, json_object *document, struct detail detail)
{
    size_t findings = json_length(json_get(document, "findings"));

    print_verdict(text, document, detail);
    if (findings > detail.findings)
        buffer_format(text, "%*sand %zu more, which --full shows\n", FINDING_INDENT, "",
                      findings - detail.findings);
    end_section(text);

    print_job(text, document);
    summary_epoch_line(text, document);
    print_endings(text, document, detail.is_full);
    summary_kernel_lines(text, document);
    print_layers(text, document);
    end_section(text);

    summary_phases(text, document, detail.phases);
    end_section(text);
    if (detail.is_full)
        print_marked(text, document);

    if (detail.is_full || document_is_attached(document))
        summary_ledgers(text, document, detail.files);
    end_section(text);
    if (detail.is_full || is_stall_uncounted(document))
        summary_waited_files(text, document, detail.files);
    end_section(text);

    print_paths(text, document, detail);
    end_section(text);

    if (detail.is_full) {
        print_calls(text, document);
        end_section(text);
        summary_own_counters(text, document);
        end_section(text);
    }

    summary_notes(text, document);
    print_sentences(text, json_get(document, "lacks"));
    end_section(text);
    if (!text->failed)
        text->size--; /* no section follows the last */
}

static size_t count_lines(const struct buffer *text, size_t start)
{
    size_t lines = 0;

    for (size_t at = start; at < text->size; at++)
        lines += text->bytes[at] == '\n';
    return lines;
}

/* The most detail that fits. */
void summary_as_screen(struct buffer *text, json_object *document)
{
    static const struct detail details[] = {
        {3, 5, 5, 3, 10, false}, {2, 5, 3, 2, 8, false}, {1, 4, 3, 2, 6, false},
        {1, 3, 2, 1, 5, false},  {1, 3, 2, 0, 5, false}, {1, 2, 1, 0, 4, false},
    };
    size_t start = text->size;

    for (size_t i = 0; i < COUNT_OF(details); i++) {
        text->size = start;
        print_screen(text, document, details[i]);
        if (count_lines(text, start) <= SCREEN_LINES)
            break;
    }
}

void summary_in_full(struct buffer *text, json_object *document)
{
    print_screen(text, document,
                 (struct detail){SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX, true});
}

void summary_as_brief(struct buffer *text, json_object *document)
{
    const struct detail brief = {.full_findings = 1, .findings = 1, .files = 3, .phases = 5};

    print_verdict(text, document, brief);
    summary_stops_line(text, document);
    print_layers(text, document);
    summary_phases(text, document, brief.phases);
    print_paths(text, document, brief);
    print_endings(text, document, false);
    summary_notes(text, document);
}
