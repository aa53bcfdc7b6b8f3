#include "cli/human.h"
#include "cli/output.h"
#include "cli/profile_text.h"
#include "cli/summary/forms.h"

#include <inttypes.h>
#include <time.h>

#define LAYER_COLUMNS "%-7s %5s %6s %6s %9s %11s %6s %9s %11s %6s %9s\n"

enum { SCREEN_WIDTH = 100, SCREEN_LINES = 24, LONGEST_JOB_ID = 32 };
enum { BRIEF_FILES = 3, FINDING_INDENT = 11 };

static void print_job(struct buffer *text, const struct summary *summary)
{
    const struct job_info *job = &summary->log.job;
    const char *spelled_id = job_info_value(job, JOB_KEY_SPELLED_ID);
    uint64_t processes = summary->profile.processes.total;
    time_t start = job->start_seconds;
    struct tm local;
    char started[64] = "at an unknown time";

    if (localtime_r(&start, &local))
        strftime(started, sizeof started, "%Y-%m-%d %H:%M:%S", &local);
    if (processes == 0)
        processes = (uint64_t)job->ranks;

    human_add_text(text, job->command, SCREEN_WIDTH);
    buffer_add_text(text, "\nJob ");
    if (spelled_id)
        human_add_text(text, spelled_id, LONGEST_JOB_ID);
    else
        buffer_add_signed(text, job->id);
    output_format(text, " started %s and ran for %s, in %" PRIu64 " process%s.\n", started,
                  human_seconds(job_info_run_seconds(job)).text, processes,
                  human_plural(processes, "es"));
}

static void print_signal(struct buffer *text, int64_t number)
{
    const char *name = sigabbrev_np((int)number);

    if (name)
        output_format(text, ", SIG%s", name);
    else
        output_format(text, ", signal %" PRId64, number);
}

static void print_outcome(struct buffer *text, const struct process_tally *processes,
                          enum outcome outcome, const char *what)
{
    const struct process_note *first = &processes->first[outcome];
    uint64_t count = processes->counts[outcome];

    if (count == 0)
        return;

    output_format(text, "%" PRIu64 " process%s %s (%s", count, human_plural(count, "es"), what,
                  count > 1 ? "one is " : "");
    print_process_note(text, first);
    if (outcome == OUTCOME_FAILED)
        output_format(text, ", status %" PRId64, first->status);
    if (outcome == OUTCOME_KILLED)
        print_signal(text, first->status);
    buffer_add_text(text, ").\n");
}

static void print_bad_endings(struct buffer *text, const struct process_tally *processes)
{
    print_outcome(text, processes, OUTCOME_FAILED, "exited with an error");
    print_outcome(text, processes, OUTCOME_KILLED, "died of a signal");
    print_outcome(text, processes, OUTCOME_UNSEEN, "died or went on without probes");
}

static void print_layer(struct buffer *text, const char *name, const uint64_t *traffic)
{
    uint64_t files = traffic[TRAFFIC_FILES];

    if (files == 0 && traffic_calls(traffic) == 0)
        return;

    output_format(
        text, LAYER_COLUMNS, name, files ? human_count(files).text : "-",
        human_count(traffic[TRAFFIC_OPENS]).text, human_count(traffic[TRAFFIC_READS]).text,
        human_bytes(traffic[TRAFFIC_BYTES_READ]).text, human_rate(traffic_read_rate(traffic)).text,
        human_count(traffic[TRAFFIC_WRITES]).text, human_bytes(traffic[TRAFFIC_BYTES_WRITTEN]).text,
        human_rate(traffic_write_rate(traffic)).text,
        human_count(traffic[TRAFFIC_OTHER_CALLS]).text, human_ns(traffic_time(traffic)).text);
}

/* One row for its files and the arrays in them. */
static void print_library(struct buffer *text, const char *name, const uint64_t *files,
                          const uint64_t *arrays)
{
    uint64_t traffic[TRAFFIC_COUNTERS_COUNT];

    memcpy(traffic, arrays, sizeof traffic);
    traffic[TRAFFIC_FILES] = 0;
    stats_merge(&traffic_class, traffic, files);
    print_layer(text, name, traffic);
}

static void print_share(struct buffer *text, const struct summary *summary)
{
    const struct profile *profile = &summary->profile;
    const struct busiest_process *busiest = &profile->busiest;
    double percent = 100 * profile_io_share(profile, &summary->log.job);

    /* For one process without threads, the verdict has said it. */
    if (profile->processes.total <= 1 && summary->log.job.ranks <= 1 && percent <= 100)
        return;

    if (profile->processes.total > 1) {
        buffer_add_text(text, "The busiest process (");
        print_process_note(text, &busiest->note);
        buffer_add_char(text, ')');
    } else {
        buffer_add_text(text, summary->log.job.ranks > 1 ? "The busiest rank" : "The process");
    }
    output_format(text, " spent %s in I/O, %.*f%% of the run", human_ns(busiest->ns).text,
                  percent < 10, percent);
    buffer_add_text(text, percent > 100 ? ".\nThat adds up threads that ran at once.\n" : ".\n");
}

static void print_totals(struct buffer *text, const struct summary *summary)
{
    const struct profile *profile = &summary->profile;

    if (!profile->files.root->first_child && !profile->system.root->first_child) {
        buffer_add_text(text, "No file I/O was counted.\n");
        return;
    }

    output_format(text, LAYER_COLUMNS, "layer", "files", "opens", "reads", "read", "read rate",
                  "writes", "written", "write rate", "other", "time");
    for (unsigned id = 0; id < MODULE_IDS; id++)
        if (!traffic_is_of_library(&modules[id]))
            print_layer(text, modules[id].name, profile->layers[id]);
    print_library(text, "HDF5", profile->layers[LAYER_H5F], profile->layers[LAYER_H5D]);
    print_library(text, "PnetCDF", profile->layers[LAYER_PNETCDF_FILE],
                  profile->layers[LAYER_PNETCDF_VAR]);
    print_layer(text, "system", profile->system.root->values);
    print_share(text, summary);
}

static void print_busiest(struct buffer *text, const struct busiest *busiest, size_t most,
                          const char *heading)
{
    struct buffer path = {0};

    if (busiest->count == 0 || most == 0)
        return;

    print_traffic_headings(text);
    output_format(text, "%s\n", heading);

    for (size_t i = 0; i < busiest->count && i < most; i++) {
        path.size = 0;
        directories_add_path(&path, busiest->paths[i].entry, NULL);

        print_traffic_columns(text, busiest->paths[i].traffic);
        human_add_path(text, buffer_text(&path), SCREEN_WIDTH - TRAFFIC_COLUMNS_WIDTH);
        buffer_add_char(text, '\n');
    }

    text->failed |= path.failed;
    buffer_free(&path);
}

/* One blank line, also after a section that turned out empty. */
static void end_section(struct buffer *text)
{
    if (text->size >= 2 && text->bytes[text->size - 2] != '\n')
        buffer_add_char(text, '\n');
}

/* Our own words, broken at spaces into indented lines. */
static void print_wrapped(struct buffer *text, const char *lead, const char *words)
{
    for (; *words; lead = "") {
        size_t length = strlen(words);
        size_t room = SCREEN_WIDTH - FINDING_INDENT;
        const char *space = length > room ? memrchr(words, ' ', room + 1) : NULL;

        if (space)
            length = (size_t)(space - words);
        output_format(text, "%*s%.*s\n", FINDING_INDENT, lead, (int)length, words);
        words += length + (space != NULL);
    }
}

static void print_finding(struct buffer *text, const struct finding *finding, bool in_full)
{
    output_format(text, "%*s  %s (%s)\n", FINDING_INDENT - 2, human_seconds(finding->seconds).text,
                  finding->message, finding->rule);
    if (!in_full)
        return;

    print_wrapped(text, "", finding->evidence);
    if (finding->place_count > 0) {
        const char *more = finding->place_count > 1 ? " and others" : "";

        output_format(text, "%*s", FINDING_INDENT, "in: ");
        human_add_path(text, finding->places[0].path, SCREEN_WIDTH - FINDING_INDENT - strlen(more));
        output_format(text, "%s\n", more);
    }
    print_wrapped(text, "try: ", finding->advice);
}

/* How much of each list is printed. */
struct detail {
    size_t full_findings;
    size_t findings;
    size_t files;
    size_t directories;
    bool has_calls;
};

static void print_screen(struct buffer *text, const struct summary *summary, struct detail detail)
{
    const struct findings *findings = &summary->findings;

    output_format(text, "%s\n", findings->verdict);
    for (size_t i = 0; i < findings->count && i < detail.findings; i++)
        print_finding(text, &findings->list[i], i < detail.full_findings);
    if (findings->count > detail.findings)
        output_format(text, "%*sand %zu more, which --full shows\n", FINDING_INDENT, "",
                      findings->count - detail.findings);
    end_section(text);

    print_job(text, summary);
    print_bad_endings(text, &summary->profile.processes);
    print_totals(text, summary);
    end_section(text);
    print_busiest(text, &summary->files, detail.files, "busiest files");
    print_busiest(text, &summary->directories, detail.directories, "busiest directories");
    end_section(text);
    if (detail.has_calls)
        print_calls(text, &summary->profile.calls);
    end_section(text);

    print_caveats(text, &summary->profile, &summary->log);
    for (size_t i = 0; i < findings->lack_count; i++)
        output_format(text, "Note: %s\n", findings->lacks[i]);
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
void summary_as_screen(struct buffer *text, const struct summary *summary)
{
    static const struct detail details[] = {
        {3, 5, 5, 3, false}, {2, 5, 3, 2, false}, {1, 4, 3, 2, false},
        {1, 3, 2, 1, false}, {1, 3, 2, 0, false}, {1, 2, 1, 0, false},
    };
    size_t start = text->size;

    for (size_t i = 0; i < COUNT_OF(details); i++) {
        text->size = start;
        print_screen(text, summary, details[i]);
        if (count_lines(text, start) <= SCREEN_LINES)
            break;
    }
}

void summary_in_full(struct buffer *text, const struct summary *summary)
{
    print_screen(text, summary,
                 (struct detail){FINDINGS_ROOM, FINDINGS_ROOM, BUSIEST_ROOM, BUSIEST_ROOM, true});
}

void summary_as_brief(struct buffer *text, const struct summary *summary)
{
    output_format(text, "%s\n", summary->findings.verdict);
    if (summary->findings.count > 0)
        print_finding(text, summary->findings.list, true);

    print_totals(text, summary);
    print_busiest(text, &summary->files, BRIEF_FILES, "busiest files");
    print_bad_endings(text, &summary->profile.processes);
    print_caveats(text, &summary->profile, &summary->log);
}
