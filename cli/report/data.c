/* Keeps the page's long lists as text, and cuts them to size. */
#include "cli/report/report.h"

#include "cli/page/template.h"

#include <stdlib.h>

static const char *const list_keys[REPORT_LISTS] = {
    [LIST_DIRECTORIES] = "directories", [LIST_FAILURES] = "failures",
    [LIST_LATENCIES] = "latencies",     [LIST_MOUNTS] = "mounts",
    [LIST_PROCESSES] = "processes",     [LIST_COUNTERS] = "counters",
    [LIST_EPOCHS] = "epochs",           [LIST_SHARED] = "shared",
    [LIST_DATASETS] = "datasets",
};

struct row {
    uint64_t weight;
    size_t start; /* in the report's text of rows */
    size_t size;
};

void report_add_row(struct report *report, enum report_list list, uint64_t weight, json_object *row)
{
    size_t start = report->row_text.size;

    template_escape(row);
    json_print(&report->row_text, row);
    buffer_add(&report->lists[list], &(struct row){weight, start, report->row_text.size - start},
               sizeof(struct row));
}

size_t report_longest_list(const struct report *report)
{
    size_t longest = 0;

    for (size_t i = 0; i < REPORT_LISTS; i++)
        longest = MAX(longest, BUFFER_COUNT(struct row, &report->lists[i]));
    return longest;
}

static int heaviest_first(const void *a, const void *b)
{
    const struct row *x = a;
    const struct row *y = b;

    return x->weight != y->weight ? COMPARE(y->weight, x->weight) : COMPARE(x->start, y->start);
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
