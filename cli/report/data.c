/* The forms that the page's data takes beyond plain JSON objects: long lists, and escaped text. */
#include "cli/report/report.h"

#include "base/escape.h"

#include <json-c/linkhash.h>
#include <stdlib.h>

enum { ROUNDED_BELOW = 10000 };

static const char *const list_keys[REPORT_LISTS] = {
    [LIST_DIRECTORIES] = "directories", [LIST_FAILURES] = "failures",
    [LIST_LATENCIES] = "latencies",     [LIST_MOUNTS] = "mounts",
    [LIST_PROCESSES] = "processes",     [LIST_COUNTERS] = "counters",
    [LIST_EPOCHS] = "epochs",
};

struct row {
    uint64_t weight;
    size_t start; /* in the report's text of rows */
    size_t size;
};

void report_escape(json_object *value)
{
    static struct buffer line;

    JSON_EACH (item, value)
        report_escape(item);

    if (json_object_is_type(value, json_type_object))
        for (struct lh_entry *at = json_object_get_object(value)->head; at; at = at->next)
            report_escape(lh_entry_v(at));

    if (json_object_is_type(value, json_type_string)) {
        line.size = 0;
        escape_line(&line, json_object_get_string(value));
        json_object_set_string(value, buffer_text(&line));
    }
}

void column_add_rounded(struct buffer *column, uint64_t count, int exponent)
{
    for (; count >= ROUNDED_BELOW; exponent++)
        count = count / 10 + (count < 10 * ROUNDED_BELOW && count % 10 >= 5);

    buffer_add_unsigned(json_column_next(column), count);
    if (count && exponent) {
        buffer_add_char(column, 'e');
        buffer_add_signed(column, exponent);
    }
}

void report_add_row(struct report *report, enum report_list list, uint64_t weight, json_object *row)
{
    size_t start = report->row_text.size;

    report_escape(row);
    json_print(&report->row_text, row);
    buffer_add(&report->lists[list], &(struct row){weight, start, report->row_text.size - start},
               sizeof(struct row));
}

size_t report_longest_list(const struct report *report)
{
    size_t longest = 0;

    for (size_t i = 0; i < REPORT_LISTS; i++)
        if (BUFFER_COUNT(struct row, &report->lists[i]) > longest)
            longest = BUFFER_COUNT(struct row, &report->lists[i]);
    return longest;
}

static int heaviest_first(const void *a, const void *b)
{
    const struct row *x = a;
    const struct row *y = b;

    if (x->weight != y->weight)
        return x->weight > y->weight ? -1 : 1;
    return x->start < y->start ? -1 : 1;
}

void report_put_lists(struct report *report, size_t most)
{
    for (size_t i = 0; i < REPORT_LISTS; i++) {
        struct buffer *rows = &report->lists[i];
        struct buffer column = {.failed = rows->failed || report->row_text.failed};
        json_object *list = json_put_object(report->data, list_keys[i]);
        size_t listed = 0;

        BUFFER_SORT(struct row, rows, heaviest_first);
        BUFFER_EACH (const struct row, row, rows)
            if (listed++ < most && !column.failed)
                buffer_add(json_column_next(&column), report->row_text.bytes + row->start,
                           row->size);

        json_put_count(list, "total", listed);
        json_put_column(list, "rows", &column);
    }
}
