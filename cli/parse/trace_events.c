/* Traced calls in the trace event format of Chrome and Perfetto: a process for each rank, a thread
 * for each of its layers and files, and a complete event for each call. */
#include "base/escape.h"
#include "cli/output.h"
#include "cli/parse/parts.h"
#include "joblog/darshan/record.h"

#include <inttypes.h>

/* Events of one thread must not overlap, so calls that do go to further tracks. */
enum { MOST_TRACKS = 256, NS_PER_MICROSECOND = 1000 };

struct timeline {
    struct parsing *parsing;
    struct id_table named_ranks;
    uint64_t next_thread;
    const char *separator;
    struct buffer label;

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
    buffer_add_text(text, "{\"name\":\"");
    buffer_add_text(text, name);
    buffer_add_text(text, "\",\"ph\":\"");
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

static void name_rank(struct timeline *timeline, const struct record *record)
{
    const struct trace_tail *trace = record->tail;
    union id_value *times = id_table_place(&timeline->named_ranks, (uint64_t)record->rank);

    if (times && times->number++ > 0)
        return;

    buffer_format(&timeline->label, "rank %" PRId64 " on ", record->rank);
    buffer_add(&timeline->label, trace->host, strnlen(trace->host, TRACE_HOST_ROOM));
    print_label(timeline, "process_name", timeline->process);
}

static uint64_t free_thread(struct timeline *timeline, uint64_t start, uint64_t end)
{
    size_t track = 0;

    while (track < timeline->tracks && timeline->busy_until[track] > start &&
           track + 1 < MOST_TRACKS)
        track++;

    if (track == timeline->tracks) {
        timeline->tracks++;
        buffer_add_text(&timeline->label, timeline->layer);
        buffer_add_char(&timeline->label, ' ');
        buffer_add_text(&timeline->label, timeline->name);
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
    uint64_t end = record_ns_of(segment->end);

    if (end < start)
        end = start;

    begin_event(timeline, is_write ? "write" : "read", 'X', free_thread(timeline, start, end));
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

/* Perfetto takes process 0 for the kernel's idle task. */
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
    timeline->process = (uint64_t)record->rank + 1;
    timeline->first_thread = timeline->next_thread;
    timeline->tracks = 0;
    name_rank(timeline, record);

    while ((write < first_read || read < end) && output_drain(&timeline->parsing->text, stdout)) {
        bool is_write = read == end || (write < first_read && write->start <= read->start);

        print_call(timeline, is_write ? write++ : read++, is_write);
    }
}

void parse_print_trace_events(struct parsing *parsing)
{
    struct log_reader *log = &parsing->log;
    struct timeline timeline = {
        .parsing = parsing, .next_thread = (uint64_t)log->job.ranks + 1, .separator = "\n"};
    struct record record;

    if (!log_has_module(log, MODULE_DXT_POSIX) && !log_has_module(log, MODULE_DXT_MPIIO)) {
        log_fail(log, "has no trace: run the program with `iotree run --trace`");
        return;
    }

    buffer_add_text(&parsing->text, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    for (unsigned id = MODULE_DXT_MPIIO; id >= MODULE_DXT_POSIX; id--)
        if (log_can_decode_module(log, id))
            for (log_start_module(log, id); log_next_record(log, &record);)
                print_record(&timeline, &record);
    buffer_add_text(&parsing->text, "\n]}\n");

    id_table_free(&timeline.named_ranks);
    buffer_free(&timeline.label);
}
