#include "joblog/analysis/verdict.h"

#include "base/escape.h"
#include "base/human.h"
#include "stats/schema/process.h"

#include <inttypes.h>

enum { LONGEST_PROGRAM = 20, LONGEST_BLIND_NAME = 80 };

static const struct {
    const char *key;
    const char *note;
} blind_spots[] = {
    {"unprobed", "the I/O of programs that could not be probed is not counted"},
    {"cut_off", "children started after a change of user or root are not counted; their parents"},
    {"io_uring", "bytes moved through io_uring are not counted; it was used by"},
    {"nameless",
     "files with no name to be had were counted together, as /" OVERFLOW_RECORD_NAME ", in"},
    {"removal", "programs that began just before their counters were removed are not counted; the "
                "removal was in"},
};

void verdict_add_process(struct buffer *text, const json_object *process)
{
    const char *program = json_get_text(process, "program");

    if (program && *program) {
        human_add_text(text, program, LONGEST_PROGRAM);
        buffer_add_text(text, ", ");
    }
    buffer_format(text, "pid %" PRId64, json_get_number(process, "pid"));
}

/* `words` has a %s for the count and one for the noun. There is no note for a count of 0. */
static void note_count(json_object *notes, uint64_t count, const char *one, const char *many,
                       const char *words)
{
    struct buffer note = {0};

    if (count > 0) {
        buffer_format(&note, words, human_count(count).text, count == 1 ? one : many);
        json_take_text(notes, NULL, &note);
    }
}

/* There is no note for an empty list. */
static void note_list(json_object *notes, const char *start, const char *colon,
                      const json_object *names, bool has_more)
{
    struct buffer note = {0};

    JSON_EACH (name, names) {
        buffer_format(&note, "%s%s", note.size ? "," : start, note.size ? " " : colon);
        human_add_text(&note, json_object_get_string(name), LONGEST_BLIND_NAME);
    }

    if (note.size > 0) {
        buffer_add_text(&note, has_more ? " and others." : ".");
        json_take_text(notes, NULL, &note);
    }
}

static void note_running(json_object *notes, const json_object *document)
{
    uint64_t count = json_get_count(json_get(document, "processes"), "running");
    struct buffer note = {0};

    if (count > 0) {
        buffer_format(&note, "%" PRIu64 " %s still running (", count,
                      count == 1 ? "process was" : "processes were");
        verdict_add_process(&note, json_get(json_get(document, "process_examples"), "running"));
        buffer_add_text(&note, "); later I/O is not counted.");
        json_take_text(notes, NULL, &note);
    }
}

/* A sentence for each thing that the totals leave out. */
static void put_notes(json_object *notes, const json_object *document)
{
    struct buffer unprobed = {0};

    if (json_get(document, "unprobed")) {
        buffer_add_text(&unprobed, "the command could not be probed, so its own I/O is missing: ");
        escape_line(&unprobed, json_get_text(document, "unprobed"));
        buffer_add_char(&unprobed, '.');
        json_take_text(notes, NULL, &unprobed);
    }

    note_count(notes, json_get_count(document, "missed_calls"), "call", "calls",
               "%s %s could not be counted (no room within IOTREE_MEMORY_LIMIT or in "
               "IOTREE_SPOOL_DIR, or signals nested too deep).");
    note_count(notes, json_get_count(document, "folded_calls"), "call", "calls",
               "past IOTREE_MEMORY_LIMIT, the files of %s %s were counted together, as "
               "MOUNT/" OVERFLOW_RECORD_NAME ".");
    note_count(notes, json_get_count(document, "mapped_files"), "file was", "files were",
               "%s %s mapped into memory; bytes moved that way are not counted.");

    for (size_t i = 0; i < COUNT_OF(blind_spots); i++) {
        const json_object *spot = json_get(json_get(document, "blind_spots"), blind_spots[i].key);
        const json_object *programs = json_get(spot, "programs");

        note_list(notes, blind_spots[i].note, ": ", programs,
                  json_get_count(spot, "program_count") > json_length(programs));
    }

    note_running(notes, document);
    note_count(notes, json_get_count(document, "untraced_calls"), "call", "calls",
               "the trace lacks %s %s, which the counters have; raise IOTREE_TRACE_LIMIT.");
    if (json_get_count(document, "untraced_calls") == 0)
        note_list(notes, "Darshan dropped records of", " ", json_get(document, "partial_modules"),
                  false);
    note_list(notes, "this release does not read the records of", " ",
              json_get(document, "skipped_modules"), false);
}

/* Whether there may be much I/O that the analysis doesn't have. */
static bool is_incomplete(const json_object *document, const struct log_reader *log)
{
    bool is_partial =
        json_get(document, "unprobed") || json_get_count(document, "missed_calls") > 0;

    for (unsigned id = 0; id < MODULE_IDS; id++)
        is_partial |= (log_module_is_partial(log, id) && !module_is_trace(&modules[id])) ||
                      (log_module_is_skipped(log, id) && layers[id].cls);
    for (size_t i = 0; i < COUNT_OF(blind_spots); i++)
        is_partial |=
            json_get_count(json_get(json_get(document, "blind_spots"), blind_spots[i].key),
                           "times") > 0;
    return is_partial;
}

static bool is_darshans(const struct log_reader *log)
{
    return !job_info_value(&log->job, JOB_KEY_RELEASE);
}

/* Sentences on causes that this log can't show. */
static void put_lacks(json_object *lacks, const struct analysis *analysis, bool is_partial)
{
    const struct log_reader *log = &analysis->reader.log;
    bool has_files = analysis->usage.files.size > 0;

    if (is_darshans(log))
        json_put_text(lacks, NULL,
                      "Darshan's logs lack listings, failed look-ups, locks, start-up and the time "
                      "of syncs.");
    else if (analysis->usage.processes.size == 0 && has_files)
        json_put_text(
            lacks, NULL,
            "Without its trailer, the log lacks listings, failed look-ups, locks and start-up.");

    if (is_partial)
        json_put_text(
            lacks, NULL,
            "The log is incomplete, so a cause may be missing or cost more than it seems.");
    if (job_info_run_seconds(&log->job) <= 0 && has_files)
        json_put_text(lacks, NULL, "The log has no run time, so I/O's share of it is unknown.");
}

static void add_cost(struct buffer *verdict, const struct usage *usage)
{
    double share = ratio(usage->io_seconds, usage->run_seconds);

    buffer_format(verdict, " took %s", human_seconds(usage->io_seconds).text);

    /* A large share of a very short run would read as a contradiction. */
    if (!findings_io_matters(usage) && share >= LEAST_IO_SHARE)
        buffer_add_text(verdict, " in all");
    else if (job_info_run_seconds(&usage->reader->log.job) > 0)
        buffer_format(verdict, ", %.*f%% of the %s run", share < 0.1, 100 * share,
                      human_seconds(usage->run_seconds).text);
}

static void add_verdict(struct buffer *verdict, const struct analysis *analysis, bool is_partial)
{
    const struct usage *usage = &analysis->usage;
    const struct account *const *costliest = (const void *)analysis->findings.told.bytes;
    bool is_whole = !is_partial && !is_darshans(&analysis->reader.log) && !analysis->mapped_files;

    if (costliest) {
        buffer_add_text(verdict, "I/O");
        add_cost(verdict, usage);
        buffer_format(verdict, "; the costliest cause is %s.", (*costliest)->rule->name);
    } else if (usage->files.size == 0 && usage->io_seconds == 0) {
        buffer_add_text(verdict, "Nothing was recorded: the log has no file I/O to judge.");
    } else if (usage->files.size == 0) {
        buffer_add_text(verdict, "Nothing was recorded of any data file; other file calls");
        add_cost(verdict, usage);
        buffer_add_char(verdict, '.');
    } else if (findings_io_matters(usage)) {
        buffer_add_text(verdict, "I/O");
        add_cost(verdict, usage);
        buffer_add_text(verdict, ", but no wasteful pattern shows.");
    } else {
        buffer_format(verdict, "I/O isn't the problem%s: it",
                      is_whole ? "" : ", as far as this log shows");
        add_cost(verdict, usage);
        buffer_add_char(verdict, '.');
    }
}

void verdict_add(json_object *document, const struct analysis *analysis)
{
    bool is_partial = is_incomplete(document, &analysis->reader.log);
    struct buffer verdict = {0};

    add_verdict(&verdict, analysis, is_partial);
    json_take_text(document, "verdict", &verdict);
    put_notes(json_put_array(document, "notes"), document);
    put_lacks(json_put_array(document, "lacks"), analysis, is_partial);
}
