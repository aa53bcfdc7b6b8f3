#include "cli/human.h"
#include "cli/output.h"
#include "cli/profile_text.h"
#include "cli/summary_forms.h"
#include "joblog/job_region.h"

#include <inttypes.h>
#include <time.h>

#define LAYER_COLUMNS "%-6s %6s %6s %6s %9s %11s %6s %9s %11s %6s %9s\n"

enum { SCREEN_WIDTH = 100, LONGEST_JOB_ID = 32 };
enum { SCREEN_FILES = 5, SCREEN_DIRECTORIES = 3, BRIEF_FILES = 3 };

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

static void print_share(struct buffer *text, const struct summary *summary)
{
    const struct profile *profile = &summary->profile;
    const struct busiest_process *busiest = &profile->busiest;
    double percent = 100 * profile_io_share(profile, &summary->log.job);

    output_format(text, "I/O took %s, %.*f%% of the %s run", human_ns(busiest->ns).text,
                  percent < 10, percent,
                  human_seconds(job_info_run_seconds(&summary->log.job)).text);

    if (profile->processes.total > 1) {
        buffer_add_text(text, ", in the busiest process (");
        print_process_note(text, &busiest->note);
        buffer_add_char(text, ')');
    } else if (summary->log.job.ranks > 1) {
        buffer_add_text(text, ", in the busiest rank");
    }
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
        print_layer(text, modules[id].name, profile->layers[id]);
    print_layer(text, "system", profile->system.root->values);
    print_share(text, summary);
}

static void print_busiest(struct buffer *text, const struct busiest *busiest, size_t most,
                          const char *heading)
{
    struct buffer path = {0};

    if (busiest->count == 0)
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

void summary_as_screen(struct buffer *text, const struct summary *summary)
{
    print_job(text, summary);
    print_bad_endings(text, &summary->profile.processes);
    end_section(text);
    print_totals(text, summary);
    end_section(text);
    print_busiest(text, &summary->files, SCREEN_FILES, "busiest files");
    end_section(text);
    print_busiest(text, &summary->directories, SCREEN_DIRECTORIES, "busiest directories");
    end_section(text);
    print_caveats(text, &summary->profile, &summary->log);
    end_section(text);

    if (!text->failed)
        text->size--; /* no section follows the last */
}

void summary_as_brief(struct buffer *text, const struct summary *summary)
{
    print_totals(text, summary);
    print_busiest(text, &summary->files, BRIEF_FILES, "busiest files");
    print_bad_endings(text, &summary->profile.processes);
    print_caveats(text, &summary->profile, &summary->log);
}
