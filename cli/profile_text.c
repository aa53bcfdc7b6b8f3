#include "cli/profile_text.h"

#include "base/escape.h"
#include "cli/human.h"
#include "cli/output.h"
#include "stats/schema/process.h"

#include <inttypes.h>

#define TRAFFIC_COLUMNS "%6s %9s %9s %8s %9s  "

enum { LONGEST_PROGRAM = 20 };

void print_traffic_headings(struct buffer *text)
{
    output_format(text, TRAFFIC_COLUMNS, "files", "read", "written", "calls", "time");
}

void print_traffic_columns(struct buffer *text, const uint64_t *traffic)
{
    uint64_t files = traffic[TRAFFIC_FILES];

    output_format(text, TRAFFIC_COLUMNS, files ? human_count(files).text : "-",
                  human_bytes(traffic[TRAFFIC_BYTES_READ]).text,
                  human_bytes(traffic[TRAFFIC_BYTES_WRITTEN]).text,
                  human_count(traffic_calls(traffic)).text, human_ns(traffic_time(traffic)).text);
}

void print_process_note(struct buffer *text, const struct process_note *note)
{
    human_add_text(text, note->program, LONGEST_PROGRAM);
    output_format(text, "%spid %" PRId64, note->program[0] ? ", " : "", note->pid);
}

static void print_running(struct buffer *text, const struct process_tally *processes)
{
    uint64_t count = processes->counts[OUTCOME_RUNNING];

    if (count == 0)
        return;

    output_format(text, "Note: %" PRIu64 " %s still running (", count,
                  count == 1 ? "process was" : "processes were");
    print_process_note(text, &processes->first[OUTCOME_RUNNING]);
    buffer_add_text(text, "); later I/O is not counted.\n");
}

static void print_modules(struct buffer *text, const struct log_reader *log,
                          bool (*is_listed)(const struct log_reader *log, unsigned id),
                          const char *why)
{
    size_t listed = 0;

    for (unsigned id = 0; id < MODULE_IDS; id++) {
        if (!is_listed(log, id))
            continue;

        buffer_add_text(text, listed++ ? ", " : why);
        buffer_add_text(text, modules[id].name);
    }
    if (listed > 0)
        buffer_add_text(text, ".\n");
}

static void print_blind_spots(struct buffer *text, const struct blind_tally *tallies)
{
    static const char *const notes[BLIND_SPOT_COUNTERS_COUNT] = {
        [BLIND_UNPROBED] = "the I/O of programs that could not be probed is not counted",
        [BLIND_CUT_OFF] = "children started after a change of user or root are not counted; their "
                          "parents",
        [BLIND_IO_URING] = "bytes moved through io_uring are not counted; it was used by",
        [BLIND_NAMELESS] = "files with no name to be had were counted together, as "
                           "/" OVERFLOW_RECORD_NAME ", in",
    };

    for (size_t kind = 0; kind < COUNT_OF(notes); kind++) {
        const struct blind_tally *tally = &tallies[kind];

        if (tally->times == 0)
            continue;

        output_format(text, "Note: %s", notes[kind]);
        for (size_t i = 0; i < tally->name_count; i++) {
            buffer_add_text(text, i ? ", " : ": ");
            escape_line(text, tally->names[i]);
        }
        buffer_add_text(text, tally->has_more_names ? " and others.\n" : ".\n");
    }
}

void print_caveats(struct buffer *text, const struct profile *profile, const struct log_reader *log)
{
    if (profile->unprobed) {
        buffer_add_text(text, "Note: the command could not be probed, so its own I/O is missing: ");
        escape_line(text, profile->unprobed);
        buffer_add_text(text, ".\n");
    }
    if (profile->missed_calls > 0)
        output_format(text,
                      "Note: %s call%s could not be counted (no memory, or signals nested too "
                      "deep).\n",
                      human_count(profile->missed_calls).text,
                      human_plural(profile->missed_calls, "s"));
    if (profile->folded_calls > 0)
        output_format(text,
                      "Note: past IOTREE_MEMORY_LIMIT, the files of %s call%s were counted "
                      "together, as MOUNT/" OVERFLOW_RECORD_NAME ".\n",
                      human_count(profile->folded_calls).text,
                      human_plural(profile->folded_calls, "s"));
    if (profile->mapped_files > 0)
        output_format(text,
                      "Note: %s %s mapped into memory; bytes moved that way are not counted.\n",
                      human_count(profile->mapped_files).text,
                      profile->mapped_files == 1 ? "file was" : "files were");

    print_blind_spots(text, profile->blind_spots);
    print_running(text, &profile->processes);
    if (profile->untraced_calls > 0)
        output_format(text,
                      "Note: the trace lacks %s call%s, which the counters have; raise "
                      "IOTREE_TRACE_LIMIT.\n",
                      human_count(profile->untraced_calls).text,
                      human_plural(profile->untraced_calls, "s"));
    else
        print_modules(text, log, log_module_is_partial, "Note: Darshan dropped records of ");
    print_modules(text, log, log_module_is_skipped,
                  "Note: this release does not read the records of ");
}
