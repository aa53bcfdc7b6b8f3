/* The rows of darshan-dxt-parser: one for each traced call. */
#include "base/escape.h"
#include "cli/output.h"
#include "cli/parse/parts.h"
#include "joblog/darshan/record.h"

#include <inttypes.h>

/* After release 3.5.0 Darshan added a column of threads, and moved the others a little. */
struct tracing {
    struct parsing *parsing;
    const char *label;
    bool is_posix;
    bool shows_threads;
    struct id_table layouts; /* a struct lustre_tail for each file that has one */
    struct arena memory;
};

static void read_layouts(struct tracing *tracing)
{
    struct log_reader *log = &tracing->parsing->log;
    struct record record;

    if (!log_can_decode_module(log, MODULE_LUSTRE))
        return;

    for (log_start_module(log, MODULE_LUSTRE); log_next_record(log, &record);) {
        union id_value *layout = id_table_place(&tracing->layouts, record.id);

        if (layout && !layout->pointer)
            layout->pointer = arena_copy_text(&tracing->memory, record.tail, record.tail_size);
        if (!layout || !layout->pointer)
            log_fail(log, "no memory for its LUSTRE records");
    }
}

static void print_layout(struct buffer *text, const struct lustre_tail *layout)
{
    const int64_t *target = lustre_targets(layout);

    buffer_add_text(text, "# DXT, Lustre stripe components:\n");
    for (int64_t i = 0; i < layout->component_count; i++) {
        const int64_t *counters = layout->components[i].counters;

        buffer_format(text, "#\t[Component %" PRId64 "] stripe_ext: %" PRId64 " - ", i + 1,
                      counters[LUSTRE_COMP_EXT_START]);
        if (counters[LUSTRE_COMP_EXT_END] == -1)
            buffer_add_text(text, "EOF");
        else
            buffer_add_signed(text, counters[LUSTRE_COMP_EXT_END]);

        buffer_format(text, ", stripe_size: %" PRId64 ", stripe_count: %" PRId64 ", OSTs:",
                      counters[LUSTRE_COMP_STRIPE_SIZE], counters[LUSTRE_COMP_STRIPE_COUNT]);
        for (int64_t left = counters[LUSTRE_COMP_STRIPE_COUNT]; left > 0; left--)
            buffer_format(text, " %" PRId64, *target++);
        buffer_add_char(text, '\n');
    }
}

static size_t count_threads(const struct record *record, int64_t segments)
{
    struct id_table seen = {0};

    if (!record->threads)
        return 1;

    for (int64_t i = 0; i < segments; i++)
        id_table_place(&seen, record->threads[i]);

    size_t count = id_table_count(&seen);

    id_table_free(&seen);
    return count;
}

static void print_heading(const struct tracing *tracing, const struct record *record,
                          const struct lustre_tail *layout)
{
    const struct trace_tail *trace = record->tail;
    struct buffer *text = &tracing->parsing->text;
    char host[TRACE_HOST_ROOM + 1] = "";
    struct record_place place;

    parse_find_place(&tracing->parsing->log, &tracing->parsing->mounts, record, &place);
    memcpy(host, trace->host, TRACE_HOST_ROOM);

    buffer_format(text, "\n# DXT, file_id: %" PRIu64 ", file_name: ", record->id);
    escape_line(text, place.name);
    buffer_format(text, "\n# DXT, rank: %" PRId64 ", hostname: ", record->rank);
    escape_line(text, host);
    if (tracing->shows_threads)
        buffer_format(text, "\n# DXT, number of threads: %zu",
                      count_threads(record, trace->writes + trace->reads));
    buffer_format(text, "\n# DXT, write_count: %" PRId64 ", read_count: %" PRId64, trace->writes,
                  trace->reads);

    buffer_add_text(text, "\n# DXT, mnt_pt: ");
    escape_line(text, place.mount);
    buffer_add_text(text, ", fs_type: ");
    escape_line(text, place.type);
    buffer_add_char(text, '\n');

    if (layout)
        print_layout(text, layout);
    buffer_format(text,
                  "# Module    Rank  Wt/Rd  Segment          Offset%*s    Start(s)      End(s)",
                  tracing->shows_threads ? 16 : 13, "Length");
    buffer_format(text, "%s%s\n", layout ? "   [OST]" : "",
                  tracing->shows_threads ? "   Pthread-ID" : "");
}

/* The targets of the stripes that bytes `first` to `last` of the file touch in one component. */
static void print_stripes(struct buffer *text, const int64_t *counters, const int64_t *targets,
                          uint64_t first, uint64_t last)
{
    uint64_t start = (uint64_t)counters[LUSTRE_COMP_EXT_START];
    uint64_t end = (uint64_t)counters[LUSTRE_COMP_EXT_END];
    uint64_t size = (uint64_t)counters[LUSTRE_COMP_STRIPE_SIZE];
    uint64_t count = (uint64_t)counters[LUSTRE_COMP_STRIPE_COUNT];

    if (size == 0 || last < start || first >= end)
        return;

    uint64_t first_stripe = (MAX(first, start) - start) / size;
    uint64_t last_stripe = (MIN(last, end - 1) - start) / size;

    for (uint64_t i = 0; i < count && first_stripe + i <= last_stripe; i++) {
        buffer_add_text(text, " [");
        buffer_add_signed(text, targets[(first_stripe + i) % count]);
        buffer_add_char(text, ']');
    }
}

static void print_targets(struct buffer *text, const struct lustre_tail *layout,
                          const struct trace_segment *segment)
{
    const int64_t *targets = lustre_targets(layout);
    uint64_t first = (uint64_t)segment->offset;

    if (segment->offset < 0 || segment->length <= 0)
        return;

    for (int64_t i = 0; i < layout->component_count; i++) {
        const int64_t *counters = layout->components[i].counters;

        print_stripes(text, counters, targets, first, first + (uint64_t)segment->length - 1);
        targets += counters[LUSTRE_COMP_STRIPE_COUNT];
    }
}

static void print_segment(const struct tracing *tracing, const struct record *record,
                          const struct lustre_tail *layout, int64_t index)
{
    const struct trace_tail *trace = record->tail;
    const struct trace_segment *segment = &trace->segments[index];
    struct buffer *text = &tracing->parsing->text;
    bool is_write = index < trace->writes;

    buffer_add_text(text, tracing->label);
    output_integer_column(text, record->rank, 8);
    buffer_add_text(text, is_write ? "  write" : "   read");
    output_integer_column(text, is_write ? index : index - trace->writes, 9);
    output_integer_column(text, segment->offset, 16);
    output_integer_column(text, segment->length, 16);
    output_real_column(text, segment->start, 4, 12);
    output_real_column(text, segment->end, 4, 12);

    output_repeat(text, ' ', tracing->shows_threads ? 2 : tracing->is_posix ? 3 : 0);
    if (layout)
        print_targets(text, layout, segment);

    if (tracing->shows_threads) {
        buffer_add_text(text, layout ? "   " : " ");
        if (record->threads)
            buffer_format(text, "%4" PRIu64, record->threads[index]);
        else
            buffer_add_text(text, "N/A");
    }
    buffer_add_char(text, '\n');
}

static void print_record(const struct tracing *tracing, const struct record *record)
{
    const struct trace_tail *trace = record->tail;
    const struct lustre_tail *layout = id_table_get(&tracing->layouts, record->id).pointer;

    print_heading(tracing, record, layout);
    for (int64_t i = 0; i < trace->writes + trace->reads; i++) {
        print_segment(tracing, record, layout, i);
        output_drain(&tracing->parsing->text, stdout);
    }
}

void parse_print_trace(struct parsing *parsing, unsigned id)
{
    struct log_reader *log = &parsing->log;
    struct tracing tracing = {
        .parsing = parsing,
        .label = id == MODULE_DXT_POSIX ? " X_POSIX" : " X_MPIIO",
        .is_posix = id == MODULE_DXT_POSIX,
        .shows_threads =
            log->header.module_versions[id] > modules[id].version || trace_threads_are_wanted(),
    };
    struct record record;

    if (tracing.is_posix)
        read_layouts(&tracing);

    log_start_module(log, id);
    while (output_drain(&parsing->text, stdout) && log_next_record(log, &record))
        print_record(&tracing, &record);

    id_table_free(&tracing.layouts);
    arena_free(&tracing.memory);
}
