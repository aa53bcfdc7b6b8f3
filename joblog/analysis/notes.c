#include "joblog/analysis/notes.h"

#include "base/escape.h"
#include "base/executable.h"
#include "base/human.h"
#include "base/names.h"
#include "joblog/analysis/document.h"
#include "joblog/analysis/kernel_keys.h"
#include "joblog/darshan/trailer.h"
#include "stats/missing.h"
#include "stats/schema/blind_spot.h"
#include "stats/schema/process.h"

#include <inttypes.h>

enum { LONGEST_PROGRAM = 20, LONGEST_BLIND_NAME = 80 };

/* In calls that the observer saw, and no probe. */
static const double least_unseen_seconds = 0.1;

static const struct {
    const char *key;
    const char *note;
} blind_spots[] = {
    {"unprobed", "the I/O of programs that could not be probed is not counted"},
    {"cut_off", "children started after a change of user or root are not counted; their parents"},
    {"io_uring", "some io_uring requests could not be followed, and may not be counted, in"},
    {"nameless",
     "files with no name to be had were counted together, as /" OVERFLOW_RECORD_NAME ", in"},
    {"removal", "programs that began just before their counters were removed are not counted; the "
                "removal was in"},
    {"mappings", "the bytes touched in some mappings could not be counted, in"},
};

void notes_add_process(struct buffer *text, const json_object *process)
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
        notes_add_process(&note, json_get(json_get(document, "process_examples"), "running"));
        buffer_add_text(&note, "); later I/O is not counted.");
        json_take_text(notes, NULL, &note);
    }
}

static void note_unexplained(json_object *notes, const json_object *document,
                             const struct analysis *analysis)
{
    const uint64_t *bytes = analysis->ledger.unexplained;
    struct buffer start = {0};

    if (!ledger_bytes_matter(&analysis->ledger, analysis_mapped_bytes(analysis)))
        return;

    buffer_format(&start,
                  "%s read and %s written are unexplained: the probes saw no calls for them in",
                  human_bytes(bytes[READING]).text, human_bytes(bytes[WRITING]).text);
    note_list(notes, buffer_text(&start), " ", json_get(document, "unexplained_programs"), false);
    buffer_free(&start);
}

static bool tracer_would_help(const json_object *document, const struct analysis *analysis)
{
    const json_object *spots = json_get(document, "blind_spots");
    const struct ledger *ledger = &analysis->ledger;
    double unseen = analysis->waits.uncounted_call_seconds;
    bool would = obstacle_yields_to_tracer(json_get_text(document, "unprobed")) ||
                 ledger_bytes_matter(ledger, analysis_mapped_bytes(analysis)) ||
                 json_get_count(json_get(spots, "io_uring"), "times") > 0 ||
                 (unseen >= least_unseen_seconds && unseen > analysis->usage.io_seconds);

    JSON_EACH (program, json_get(json_get(spots, "unprobed"), "programs"))
        would |= obstacle_yields_to_tracer(json_object_get_string(program));
    return would && !ledger->is_traced;
}

/* A log without ledgers is Darshan's, or from before mappings were followed. */
static bool lacks_mapped_bytes(const struct analysis *analysis)
{
    return analysis->mapped_files > 0 && analysis->ledger.processes.size == 0 &&
           analysis_mapped_bytes(analysis) == 0;
}

/* A sentence for each thing that the totals leave out. */
static void put_notes(json_object *notes, const json_object *document,
                      const struct analysis *analysis)
{
    struct buffer unprobed = {0};

    if (document_is_attached(document)) {
        json_put_text(
            notes, NULL,
            "the job was watched from outside, so there are no calls, and no bytes by file "
            "but mapped ones.");
        json_put_text(notes, NULL,
                      "bytes read and written include pipes and sockets, and waits leave out calls "
                      "that the page cache served.");
        return;
    }

    if (json_get(document, "unprobed")) {
        buffer_add_text(&unprobed, "the command could not be probed, so its own I/O is missing: ");
        escape_line(&unprobed, json_get_text(document, "unprobed"));
        buffer_add_char(&unprobed, '.');
        json_take_text(notes, NULL, &unprobed);
    }

    note_count(
        notes, json_get_count(document, "missed_calls"), "call", "calls",
        "%s %s could not be counted (no room within IOTREE_MEMORY_LIMIT or in "
        "IOTREE_SPOOL_DIR, signals nested too deep, or a request that was never collected).");
    note_count(notes, json_get_count(document, "folded_calls"), "call", "calls",
               "past IOTREE_MEMORY_LIMIT, the files of %s %s were counted together, as "
               "MOUNT/" OVERFLOW_RECORD_NAME ".");
    note_unexplained(notes, document, analysis);
    note_count(notes, json_get_count(document, "left_mappings"), "process", "processes",
               "%s %s had files mapped when last seen; of the bytes touched there, only those that "
               "the observer saw are counted.");
    note_count(notes, lacks_mapped_bytes(analysis) ? analysis->mapped_files : 0, "file was",
               "files were", "%s %s mapped into memory; bytes moved that way are not counted.");

    for (size_t i = 0; i < COUNT_OF(blind_spots); i++) {
        const json_object *spot = json_get(json_get(document, "blind_spots"), blind_spots[i].key);
        const json_object *programs = json_get(spot, "programs");

        note_list(notes, blind_spots[i].note, ": ", programs,
                  json_get_count(spot, "program_count") > json_length(programs));
    }

    if (tracer_would_help(document, analysis))
        json_put_text(notes, NULL,
                      "to count the calls that bypass glibc, run again with `--syscalls`.");
    note_running(notes, document);
    note_count(notes, json_get_count(document, "untraced_calls"), "call", "calls",
               "the trace lacks %s %s, which the counters have; raise IOTREE_TRACE_LIMIT.");
    if (json_get_count(document, "untraced_calls") == 0)
        note_list(notes, "Darshan dropped records of", " ", json_get(document, "partial_modules"),
                  false);
    note_list(notes, "this release does not read the records of", " ",
              json_get(document, "skipped_modules"), false);
}

bool notes_log_is_incomplete(const struct analysis *analysis)
{
    const struct log_reader *log = &analysis->reader.log;
    const struct stats_entry *missing =
        stats_entry_child(analysis->merged.root, &stats_missing_class);
    bool is_partial = analysis->reader.unprobed || analysis->reader.lacks_late_logs ||
                      (missing && missing->values[MISSING_CALLS] > 0);

    for (unsigned id = 0; id < MODULE_IDS; id++)
        is_partial |= (log_module_is_partial(log, id) && !module_is_trace(&modules[id])) ||
                      (log_module_is_skipped(log, id) && layers[id].cls);
    STATS_EACH_CHILD (entry, analysis->merged.root)
        is_partial |=
            entry->cls == &blind_spot_class && !row_is_zero(entry->values, blind_spot_class.count);
    return is_partial;
}

bool notes_is_attached(const struct analysis *analysis)
{
    const char *unprobed = analysis->reader.unprobed;

    return unprobed && strcmp(unprobed, UNPROBED_BY_ATTACHING) == 0;
}

static bool is_darshans(const struct log_reader *log)
{
    return !job_info_value(&log->job, JOB_KEY_RELEASE);
}

/* An epoch's log has no ledgers, and an older one had no observer to miss. */
static void put_lacks_of_proc(json_object *lacks, const struct analysis *analysis)
{
    if (analysis->ledger.processes.size == 0)
        return;

    json_object *refused = json_put_array(NULL, NULL);

    kernel_keys_put_refused(refused, &analysis->ledger);
    if (!analysis->waits.is_observed)
        json_put_text(lacks, NULL,
                      "No observer watched the job, so waits and page faults are unknown; it takes "
                      "`iotree run` and /proc.");
    else if (!analysis->waits.is_whole && json_length(refused) == 0)
        json_put_text(
            lacks, NULL,
            "Some ranks had no observer; for their waits, have the launcher start `iotree run`.");
    note_list(lacks, "Waits may be missing, since /proc refused to show the calls of", " ", refused,
              false);
    if (analysis->ledger.lacks_bytes)
        json_put_text(
            lacks, NULL,
            "The kernel's count of some bytes is missing, so I/O may have gone unnoticed.");
    json_object_put(refused);
}

void notes_put_lacks(json_object *lacks, const struct analysis *analysis)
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

    put_lacks_of_proc(lacks, analysis);
    if (analysis->sites.totals[STACKS_LOST_TIME] > 0)
        json_put_text(lacks, NULL, "Some stacks found no room, so call sites may be missing.");
    if (notes_log_is_incomplete(analysis) && !notes_is_attached(analysis))
        json_put_text(
            lacks, NULL,
            "The log is incomplete, so a cause may be missing or cost more than it seems.");
    if (job_info_run_seconds(&log->job) <= 0 && has_files)
        json_put_text(lacks, NULL, "The log has no run time, so I/O's share of it is unknown.");
}

static void put_ending(json_object *endings, const json_object *document, const char *outcome,
                       const char *what)
{
    const json_object *example = json_get(json_get(document, "process_examples"), outcome);
    uint64_t count = json_get_count(json_get(document, "processes"), outcome);
    int status = (int)json_get_number(example, "status");
    struct buffer text = {0};

    if (strcmp(outcome, "killed") == 0)
        count -= json_get_count(json_get(document, "processes"), "dismissed");
    if (count == 0)
        return;

    buffer_format(&text, "%" PRIu64 " process%s %s (%s", count, human_plural(count, "es"), what,
                  count > 1 ? "one is " : "");
    notes_add_process(&text, example);
    if (strcmp(outcome, "failed") == 0)
        buffer_format(&text, ", status %d", status);
    else if (status && signal_name(status))
        buffer_format(&text, ", SIG%s", signal_name(status));
    else if (status)
        buffer_format(&text, ", signal %d", status);
    buffer_add_text(&text, ").");
    json_take_text(endings, outcome, &text);
}

/* A sentence for each way in which processes did not end in order. */
static void put_endings(json_object *endings, const json_object *document)
{
    put_ending(endings, document, "failed", "exited with an error");
    put_ending(endings, document, "killed", "died of a signal");
    if (!document_is_attached(document))
        put_ending(endings, document, "unseen", "died or went on without probes");
    put_ending(endings, document, "dismissed", "got a signal to end from within the job");
}

bool notes_add(json_object *document, const struct analysis *analysis)
{
    const struct log_reader *log = &analysis->reader.log;

    put_endings(json_put_object(document, "endings"), document);
    put_notes(json_put_array(document, "notes"), document, analysis);
    notes_put_lacks(json_put_array(document, "lacks"), analysis);
    return !notes_log_is_incomplete(analysis) && !is_darshans(log) &&
           !lacks_mapped_bytes(analysis) && !analysis->ledger.left_mappings &&
           !analysis->ledger.lacks_bytes;
}
