/* The data of the files' own pages, as three tables of columns: uses, their users, and their traced
 * calls. The costliest files get theirs first. */
#include "base/clock.h"
#include "cli/report/report.h"

#include <math.h>
#include <stdlib.h>

/* clang-format off */
static const struct {
    const char *key;
    enum role role;
} use_counts[] = {
    {"opens", ROLE_OPENS},                          {"other_calls", ROLE_OTHER_CALLS},
    {"reads", ROLE_READ_CALLS},                     {"writes", ROLE_WRITE_CALLS},
    {"bytes_read", ROLE_BYTES_READ},                {"bytes_written", ROLE_BYTES_WRITTEN},
    {"forward_reads", ROLE_FORWARD_READS},          {"forward_writes", ROLE_FORWARD_WRITES},
    {"consecutive_reads", ROLE_CONSECUTIVE_READS},  {"consecutive_writes", ROLE_CONSECUTIVE_WRITES},
    {"collective_reads", ROLE_COLLECTIVE_READS},    {"collective_writes", ROLE_COLLECTIVE_WRITES},
    {"bytes_mapped", ROLE_BYTES_MAPPED},
};
/* clang-format on */

/* A use has about as many bytes as three of its users or calls. */
enum { ROWS_OF_A_USE = 3 };

struct tables {
    const struct report *report;
    double clock_lead;
    size_t room; /* in rows */
    uint64_t files_left_out;
    uint64_t drawn_calls;
    struct columns uses;
    struct columns users;
    struct columns calls;
};

/* To the microsecond. */
static void add_moment(const struct tables *tables, struct buffer *column, uint64_t unix_ns)
{
    double seconds =
        usage_seconds_at(&tables->report->analysis.usage, unix_ns) - tables->clock_lead;

    buffer_add_unsigned(column, unix_ns ? (uint64_t)(fmax(seconds, 0) * 1e6 + 0.5) : 0);
}

static void add_users(struct tables *tables, const struct use_details *details)
{
    struct columns *users = &tables->users;

    for (const struct user *user = details->users; user; user = user->next) {
        buffer_add_signed(columns_first(users, "rank"), user->rank);
        buffer_add_unsigned(columns_next(users, "bytes_read"), user->bytes[READING]);
        buffer_add_unsigned(columns_next(users, "bytes_written"), user->bytes[WRITING]);
        cell_add_rounded(columns_next(users, "time"), user->ns, -9);
    }
}

static void add_calls(struct tables *tables, const struct use_details *details)
{
    struct columns *calls = &tables->calls;

    for (size_t i = 0; i < details->call_count; i++) {
        const struct stats_event *call = &details->calls[i].event;

        buffer_add_signed(columns_first(calls, "rank"), details->calls[i].rank);
        buffer_add_unsigned(columns_next(calls, "is_write"), call->is_write);
        add_moment(tables, columns_next(calls, "start_us"), call->start);
        cell_add_rounded(columns_next(calls, "time"), call->end - MIN(call->start, call->end), -9);
        buffer_add_signed(columns_next(calls, "offset"), call->offset);
        buffer_add_unsigned(columns_next(calls, "bytes"), call->bytes);
    }
    tables->drawn_calls += details->call_count;
}

/* Gives so many rows if they fit, and else 0. */
static size_t take_room(struct tables *tables, size_t rows)
{
    if (rows > tables->room)
        return 0;

    tables->room -= rows;
    return rows;
}

/* The bins up to the last that isn't empty. */
static void add_sizes(struct buffer *cell, const uint64_t *sizes)
{
    size_t count = SIZE_BINS;

    while (count > 0 && sizes[count - 1] == 0)
        count--;

    buffer_add_char(cell, '[');
    for (size_t i = 0; i < count; i++) {
        buffer_add_text(cell, i ? "," : "");
        buffer_add_unsigned(cell, sizes[i]);
    }
    buffer_add_char(cell, ']');
}

static void add_use(struct tables *tables, const struct use *use, uint64_t row)
{
    const struct use_details *details = use->details;
    struct columns *uses = &tables->uses;
    size_t users = take_room(tables, details->user_count);
    size_t calls = take_room(tables, details->call_count);

    buffer_add_unsigned(columns_first(uses, "entry"), row);
    buffer_add_unsigned(columns_next(uses, "layer"), use->layer);
    for (size_t i = 0; i < COUNT_OF(use_counts); i++)
        buffer_add_unsigned(columns_next(uses, use_counts[i].key), use->totals[use_counts[i].role]);
    cell_add_rounded(columns_next(uses, "io_time"), record_ns_of(use->wall), -9);
    buffer_add_unsigned(columns_next(uses, "extent"),
                        use->keeps_offsets && roles_bytes(use->totals) ? use_extent(use) : 0);
    buffer_add_unsigned(columns_next(uses, "stripes"), use->file->stripes);

    add_sizes(columns_next(uses, "read_sizes"), details->sizes[READING]);
    add_sizes(columns_next(uses, "write_sizes"), details->sizes[WRITING]);
    add_moment(tables, columns_next(uses, "first_read_us"), details->window.first[READING]);
    add_moment(tables, columns_next(uses, "last_read_us"), details->window.last[READING]);
    add_moment(tables, columns_next(uses, "first_write_us"), details->window.first[WRITING]);
    add_moment(tables, columns_next(uses, "last_write_us"), details->window.last[WRITING]);

    buffer_add_unsigned(columns_next(uses, "users"), details->user_count);
    buffer_add_unsigned(columns_next(uses, "listed_users"), users);
    buffer_add_unsigned(columns_next(uses, "traced"), details->traced);
    buffer_add_unsigned(columns_next(uses, "drawable"), details->drawable);
    buffer_add_unsigned(columns_next(uses, "listed_calls"), calls);
    if (users)
        add_users(tables, details);
    if (calls)
        add_calls(tables, details);
}

/* A file that the tree has merged with others has no page. */
static void add_file(struct tables *tables, const struct file *file)
{
    uint64_t row = id_table_get(&tables->report->tree_rows, (uintptr_t)file->entry).number;
    size_t rows = 0;

    EACH_USE (use, file)
        rows += ROWS_OF_A_USE;
    if (!row || !take_room(tables, rows)) {
        tables->files_left_out += row != 0;
        return;
    }

    EACH_USE (use, file)
        add_use(tables, use, row);
}

static int costliest_first(const void *a, const void *b)
{
    const struct file *x = *(struct file *const *)a;
    const struct file *y = *(struct file *const *)b;

    return COMPARE(y->entry->values[TRAFFIC_IO_TIME], x->entry->values[TRAFFIC_IO_TIME]);
}

size_t report_rows_of_file_pages(const struct report *report)
{
    size_t rows = 0;

    BUFFER_EACH (struct file *, file, &report->analysis.usage.files) {
        EACH_USE (use, *file) {
            const struct use_details *details = use->details;

            rows += ROWS_OF_A_USE + details->user_count + details->call_count;
        }
    }
    return rows;
}

void report_put_file_pages(struct report *report, size_t most)
{
    const struct usage *usage = &report->analysis.usage;
    json_object *pages = json_put_object(report->data, "file_pages");
    struct tables tables = {report, uses_clock_lead(&report->uses, usage), .room = most};
    struct buffer files = {0};

    /* While all fit, the log's own order stays, in which neighbours are alike and compress well. */
    buffer_add(&files, usage->files.bytes, usage->files.size);
    if (report_rows_of_file_pages(report) > most)
        BUFFER_SORT(struct file *, &files, costliest_first);
    BUFFER_EACH (struct file *, file, &files)
        add_file(&tables, *file);

    json_put_count(pages, "left_out", tables.files_left_out);
    json_put_count(pages, "traced_calls", report->uses.traced);
    json_put_count(pages, "drawn_calls", tables.drawn_calls);
    columns_put(json_put_object(pages, "uses"), &tables.uses);
    columns_put(json_put_object(pages, "users"), &tables.users);
    columns_put(json_put_object(pages, "calls"), &tables.calls);

    report->row_text.failed |= files.failed;
    buffer_free(&files);
}
