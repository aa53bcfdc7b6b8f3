/* Prints who did what: the lists of joblog/analysis/listings.h as tables or JSON, and stacks in the
 * folded form that flame graph tools read. */
#include "cli/show/show.h"

#include "base/escape.h"
#include "cli/output.h"
#include "cli/summary/figures.h"
#include "cli/summary/marked.h"
#include "cli/table.h"
#include "joblog/analysis/marked_keys.h"

#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

/* A table is laid out whole, so it has a limit. JSON is printed as it comes, and has none. */
enum { MOST_LINES = 1000, NAMED_IN_A_CELL = 3 };

struct view {
    const char *word;
    listing_function *list;
    const char *headings[10];
    void (*add_line)(struct libscols_table *table, const json_object *item);
    const char *if_empty;
};

static struct human number_or_dash(const json_object *item, const char *key, int64_t least)
{
    struct human text = {"-"};

    if (json_get_number(item, key) >= least)
        snprintf(text.text, sizeof text.text, "%" PRId64, json_get_number(item, key));
    return text;
}

static void add_process(struct libscols_table *table, const json_object *item)
{
    bool is_shared = json_get_flag(item, "is_shared");

    TABLE_ADD(table, is_shared ? "all" : number_or_dash(item, "rank", 0).text,
              number_or_dash(item, "pid", 1).text, number_or_dash(item, "parent_pid", 1).text,
              BYTES(item, "bytes_read"), BYTES(item, "bytes_written"), SECONDS(item, "io_time"),
              SECONDS(item, "run_time"),
              is_shared ? "(files that all ranks used)" : json_get_text(item, "command"));
}

static const char *users_text(struct buffer *text, const json_object *item, const char *list,
                              const char *count)
{
    uint64_t left = json_get_count(item, count);

    JSON_EACH (user, json_get(item, list)) {
        if (user_at >= NAMED_IN_A_CELL)
            continue;

        buffer_add_text(text, text->size ? ", " : "");
        if (json_get_number(user, "pid"))
            BUFFER_JOIN(text, json_get_text(user, "program"), " ", json_get_text(user, "pid"));
        else
            BUFFER_JOIN(text, "rank ", json_get_text(user, "rank"));
        left--;
    }

    if (left > 0 && text->size > 0)
        buffer_format(text, " and %" PRIu64 " more", left);
    else if (left > 0)
        buffer_format(text, "%" PRIu64 " rank%s", left, human_plural(left, "s"));
    return text->size ? buffer_text(text) : "-";
}

static void add_file(struct libscols_table *table, const json_object *item)
{
    struct buffer writers = {0};
    struct buffer readers = {0};

    TABLE_ADD(table, BYTES(item, "bytes_read"), BYTES(item, "bytes_written"),
              SECONDS(item, "io_time"), users_text(&writers, item, "writers", "writer_count"),
              users_text(&readers, item, "readers", "reader_count"), json_get_text(item, "path"));
    buffer_free(&writers);
    buffer_free(&readers);
}

static const char *shape_text(struct buffer *text, const json_object *lengths)
{
    JSON_EACH (length, lengths)
        BUFFER_JOIN(text, length_at ? "x" : "", json_object_get_string(length));
    return text->size ? buffer_text(text) : "-";
}

static void add_dataset(struct libscols_table *table, const json_object *item)
{
    const char *path = json_get_text(item, "path");
    struct buffer chunk = {0};
    struct buffer access = {0};
    struct buffer name = {0};

    TABLE_ADD(table, COUNT(item, "reads"), BYTES(item, "bytes_read"), COUNT(item, "writes"),
              BYTES(item, "bytes_written"), SECONDS(item, "call_time"),
              shape_text(&chunk, json_get(item, "chunk_shape")),
              shape_text(&access, json_get(item, "access_shape")),
              BUFFER_JOIN(&name, path ? path : "", path ? ":" : "", json_get_text(item, "name")));
    buffer_free(&chunk);
    buffer_free(&access);
    buffer_free(&name);
}

static void add_site(struct libscols_table *table, const json_object *item)
{
    struct buffer place = {0};

    buffer_add_text(&place, json_get_text(item, "file"));
    if (json_get_count(item, "line"))
        buffer_format(&place, ":%" PRIu64, json_get_count(item, "line"));
    TABLE_ADD(table, SECONDS(item, "seconds"), SECONDS(item, "call_time"),
              json_get_text(item, "kind"), json_get_text(item, "function"), buffer_text(&place));
    buffer_free(&place);
}

static const struct view views[] = {
    {"process",
     list_processes,
     {">rank", ">pid", ">parent", ">read", ">written", ">in calls", ">ran for", "command"},
     add_process,
     "The log has no processes."},
    {"file",
     list_files,
     {">read", ">written", ">time", "writers", "readers", "path"},
     add_file,
     "No file I/O was counted."},
    {"phase",
     list_phases,
     {PHASE_HEADINGS},
     summary_add_phase,
     "The log has no phases. A program marks them with iotree_phase_begin, or iotree.phase in "
     "Python."},
    {"dataset",
     list_datasets,
     {">reads", ">read", ">writes", ">written", ">in calls", "chunk", "access", "dataset"},
     add_dataset,
     "The log has no datasets of HDF5, and no variables of PnetCDF."},
    {"site",
     list_sites,
     {">stall", ">in calls", "mostly", "function", "where"},
     add_site,
     "The log has no call sites. They take iotree's probes with IOTREE_CALL_SITES on, and a "
     "millisecond in calls."},
};

const struct view *show_view_named(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        size_t length = strlen(views[i].word);

        if (strncasecmp(word, views[i].word, length) == 0 &&
            (!word[length] || strcasecmp(word + length, word[length - 1] == 's' ? "es" : "s") == 0))
            return &views[i];
    }
    return NULL;
}

struct printing {
    const struct view *view;
    struct libscols_table *table;
    size_t lines;
    struct buffer text;
};

static bool add_line(void *context, json_object *item)
{
    struct printing *printing = context;

    printing->view->add_line(printing->table, item);
    json_object_put(item);
    return ++printing->lines < MOST_LINES;
}

static bool print_item(void *context, json_object *item)
{
    struct printing *printing = context;

    json_print(&printing->text, item);
    buffer_add_char(&printing->text, '\n');
    output_drain(&printing->text, stdout);
    return true;
}

int show_view_as_json(const struct analysis *analysis, const struct show_options *options)
{
    struct printing printing = {.view = options->view};

    printing.text.failed |= options->view->list(analysis, print_item, &printing) == SIZE_MAX;
    return output_finish(&printing.text, stdout);
}

int show_view_as_table(const struct analysis *analysis, const struct show_options *options)
{
    const struct view *view = options->view;
    struct printing printing = {view, .table = table_create(view->headings)};
    struct buffer *text = &printing.text;
    size_t count = view->list(analysis, add_line, &printing);

    table_print(text, printing.table, SIZE_MAX);
    if (count == 0)
        buffer_format(text, "%s\n",
                      options->filter ? "Nothing matches the filter." : view->if_empty);
    else if (count > printing.lines)
        buffer_format(text, "and %zu more, which --format json shows\n", count - printing.lines);

    text->failed |= count == SIZE_MAX;
    return show_finish_with_notes(text, analysis);
}

/* Folded stacks: on each line the frames from the outermost on, and then the microseconds. */

/* A semicolon would begin another frame. */
static void add_folded(struct buffer *text, const char *words)
{
    size_t start = text->size;

    escape_line(text, words);
    for (size_t at = start; at < text->size; at++)
        if (text->bytes[at] == ';')
            text->bytes[at] = ':';
}

static void add_frames(struct buffer *text, const struct frame *frame)
{
    if (frame->caller)
        add_frames(text, frame->caller);

    add_folded(text, frame->function);
    if (frame->line) {
        buffer_add_text(text, " (");
        add_folded(text, frame->file);
        buffer_format(text, ":%" PRIu64 ")", frame->line);
    }
    buffer_add_char(text, ';');
}

int show_folded_stacks(const struct analysis *analysis, const struct show_options *options)
{
    struct buffer text = {0};

    (void)options;
    BUFFER_EACH (const struct sample, sample, &analysis->sites.samples) {
        if (sample->ns < 1000)
            continue;

        add_frames(&text, sample->frame);
        buffer_format(&text, "[%s] %" PRIu64 "\n", sample_word(sample), sample->ns / 1000);
        output_drain(&text, stdout);
    }
    return output_finish(&text, stdout);
}
