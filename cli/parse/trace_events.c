/* Traced calls in the trace event format of Chrome and Perfetto: a process for each rank, a thread
 * for each of its layers and files, and a complete event for each call. Its phases are nested
 * events on threads of their own. */
#include "base/escape.h"
#include "base/warn.h"
#include "cli/output.h"
#include "cli/parse/parts.h"
#include "cli/parse/stretches.h"
#include "joblog/darshan/record.h"
#include "joblog/darshan/trailer.h"

#include <inttypes.h>

/* Events of one thread must not overlap, so calls that do go to further tracks. */
enum { MOST_TRACKS = 256, NS_PER_MICROSECOND = 1000 };

struct timeline {
    struct parsing *parsing;
    struct id_table named_ranks;
    uint64_t next_thread;
    const char *separator;
    struct buffer label;
    size_t stretches;
    size_t lacking_phases; /* that have no stretches for some of their time */

    /* Of the record being printed. */
    const char *layer;
    const char *name;
    uint64_t process;
    uint64_t first_thread;
    size_t tracks;
    uint64_t busy_until[MOST_TRACKS];
};

/* Leaves the object open. */
static void begin_event(struct timeline *timeline, const char *name, char phase, uint64_t thread)
{
    struct buffer *text = &timeline->parsing->text;

    buffer_add_text(text, timeline->separator);
    buffer_add_text(text, "{\"name\":");
    escape_json(text, name);
    buffer_add_text(text, ",\"ph\":\"");
    buffer_add_char(text, phase);
    buffer_add_text(text, "\",\"pid\":");
    buffer_add_unsigned(text, timeline->process);
    buffer_add_text(text, ",\"tid\":");
    buffer_add_unsigned(text, thread);
    timeline->separator = ",\n";
}

/* Gives a process or a thread the name that `label` holds, and empties that. */
static void print_label(struct timeline *timeline, const char *kind, uint64_t thread)
{
    struct buffer *text = &timeline->parsing->text;

    begin_event(timeline, kind, 'M', thread);
    buffer_add_text(text, ",\"args\":{\"name\":");
    escape_json(text, buffer_text(&timeline->label));
    buffer_add_text(text, "}}");
    text->failed |= timeline->label.failed;
    timeline->label.size = 0;
}

/* Perfetto takes process 0 for the kernel's idle task. */
static void enter_rank(struct timeline *timeline, int64_t rank, const char *host, size_t length)
{
    union id_value *times = id_table_place(&timeline->named_ranks, (uint64_t)rank);

    timeline->process = (uint64_t)rank + 1;
    if (times && times->number++ > 0)
        return;

    buffer_format(&timeline->label, "rank %" PRId64 " on ", rank);
    buffer_add(&timeline->label, host, length);
    print_label(timeline, "process_name", timeline->process);
}

/* Gives a call the first of the record's threads that is idle when it starts. */
static uint64_t choose_thread(struct timeline *timeline, uint64_t start, uint64_t end)
{
    size_t track = 0;

    while (track < timeline->tracks && timeline->busy_until[track] > start &&
           track + 1 < MOST_TRACKS)
        track++;

    if (track == timeline->tracks) {
        timeline->tracks++;
        BUFFER_JOIN(&timeline->label, timeline->layer, " ", timeline->name);
        print_label(timeline, "thread_name", timeline->next_thread++);
    }
    timeline->busy_until[track] = end;
    return timeline->first_thread + track;
}

static void add_microseconds(struct buffer *text, const char *key, uint64_t ns)
{
    buffer_add_text(text, key);
    buffer_add_unsigned(text, ns / NS_PER_MICROSECOND);
    buffer_add_char(text, '.');
    buffer_add_padded(text, ns % NS_PER_MICROSECOND, 3);
}

static void print_call(struct timeline *timeline, const struct trace_segment *segment,
                       bool is_write)
{
    struct buffer *text = &timeline->parsing->text;
    uint64_t start = record_ns_of(segment->start);
    uint64_t end = MAX(record_ns_of(segment->end), start);

    begin_event(timeline, is_write ? "write" : "read", 'X', choose_thread(timeline, start, end));
    add_microseconds(text, ",\"ts\":", start);
    add_microseconds(text, ",\"dur\":", end - start);
    buffer_add_text(text, ",\"cat\":\"");
    buffer_add_text(text, timeline->layer);
    buffer_add_text(text, "\",\"args\":{\"offset\":");
    buffer_add_signed(text, segment->offset);
    buffer_add_text(text, ",\"length\":");
    buffer_add_signed(text, segment->length);
    buffer_add_text(text, "}}");
}

static void print_record(struct timeline *timeline, const struct record *record)
{
    const struct trace_tail *trace = record->tail;
    const struct trace_segment *write = trace->segments;
    const struct trace_segment *first_read = write + trace->writes;
    const struct trace_segment *read = first_read;
    const struct trace_segment *end = read + trace->reads;
    const char *name = log_name(&timeline->parsing->log, record->id);

    timeline->layer = module_traced_by(record->module)->name;
    timeline->name = name ? name : "<unnamed>";
    timeline->first_thread = timeline->next_thread;
    timeline->tracks = 0;
    enter_rank(timeline, record->rank, trace->host, strnlen(trace->host, TRACE_HOST_ROOM));

    while ((write < first_read || read < end) && output_drain(&timeline->parsing->text, stdout)) {
        bool is_write = read == end || (write < first_read && write->start <= read->start);

        print_call(timeline, is_write ? write++ : read++, is_write);
    }
}

/* Phases. */

/* A process without records has no rank, and takes a number that no rank or thread has. */
static void enter_process(struct timeline *timeline, const struct stats_entry *process)
{
    int64_t rank = trailer_process_rank(process);

    if (rank >= 0) {
        enter_rank(timeline, rank, process->name, strcspn(process->name, ":"));
        return;
    }

    timeline->process = timeline->next_thread++;
    BUFFER_JOIN(&timeline->label, "process ", process->name);
    print_label(timeline, "process_name", timeline->process);
}

static void print_stretch(struct timeline *timeline, const struct stretch *stretch)
{
    struct buffer *text = &timeline->parsing->text;
    uint64_t origin = timeline->parsing->log.origin_unix_ns;
    uint64_t start = MAX(stretch->start_unix_ns, origin);
    uint64_t thread = timeline->first_thread + stretch->track;

    if (thread == timeline->next_thread) {
        buffer_add_text(&timeline->label, "phases");
        print_label(timeline, "thread_name", timeline->next_thread++);
    }

    begin_event(timeline, stretch->phase->name, 'X', thread);
    add_microseconds(text, ",\"ts\":", start - origin);
    add_microseconds(text, ",\"dur\":", MAX(stretch->end_unix_ns, start) - start);
    buffer_add_text(text, ",\"cat\":\"phase\"}");
    timeline->stretches++;
}

static void print_phases_of(struct timeline *timeline, const struct stats_entry *process)
{
    struct buffer *text = &timeline->parsing->text;
    struct buffer stretches = {0};

    timeline->lacking_phases += stretches_lay_out(process, &stretches);
    if (stretches.size > 0)
        enter_process(timeline, process);

    timeline->first_thread = timeline->next_thread;
    BUFFER_EACH (struct stretch, stretch, &stretches)
        if (output_drain(text, stdout))
            print_stretch(timeline, stretch);

    text->failed |= stretches.failed;
    buffer_free(&stretches);
}

static void print_phases(struct timeline *timeline, struct log_reader *log)
{
    struct stats_tree tree = {0};

    if (log_start_trailer(log))
        while (log_next_tree(log, &tree))
            STATS_EACH_CHILD (process, tree.root)
                print_phases_of(timeline, process);
}

static void print_calls(struct timeline *timeline, struct log_reader *log)
{
    struct record record;

    for (unsigned id = MODULE_DXT_MPIIO; id >= MODULE_DXT_POSIX; id--)
        if (log_can_decode_module(log, id))
            for (log_start_module(log, id); log_next_record(log, &record);)
                print_record(timeline, &record);
}

/* The trailer has a reader of its own, so that the calls are printed even if it is damaged. */
void parse_print_trace_events(struct parsing *parsing)
{
    struct log_reader *log = &parsing->log;
    struct timeline timeline = {
        .parsing = parsing, .next_thread = (uint64_t)log->job.ranks + 1, .separator = "\n"};
    struct log_reader trailer;

    buffer_add_text(&parsing->text, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    if (log_open_again(&trailer, log))
        print_phases(&timeline, &trailer);
    print_calls(&timeline, log);
    buffer_add_text(&parsing->text, "\n]}\n");
    if (log_failed(&trailer))
        log_fail(log, "%s", trailer.problem);

    if (!timeline.stretches && !log_has_module(log, MODULE_DXT_POSIX) &&
        !log_has_module(log, MODULE_DXT_MPIIO)) {
        parsing->text.size = 0;
        log_fail(log, "has no trace: run the program with `iotree run --trace`");
    } else if (timeline.lacking_phases) {
        WARN(parsing->path, ": slices are missing from ", human_count(timeline.lacking_phases).text,
             " phase", human_plural(timeline.lacking_phases, "s"),
             ": a process reached IOTREE_TRACE_LIMIT, or was not traced");
    }

    log_close(&trailer);
    id_table_free(&timeline.named_ranks);
    buffer_free(&timeline.label);
}
