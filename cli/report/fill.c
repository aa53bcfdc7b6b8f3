/* Makes the page of one job, with as many rows as it has room for. */
#include "cli/report/report.h"
#include "cli/report/template.h"

enum { LARGEST_PAGE = 4900000, MOST_ROWS = 250000 };

extern const char job_page[]; /* from page/ */

/* For viewers that run no scripts. */
static void add_verdict(struct buffer *page, const json_object *summary)
{
    template_add_paragraph(page, json_get_text(summary, "verdict"));
    JSON_EACH (finding, json_get(summary, "findings")) {
        buffer_add_text(page, "<hr>");
        template_add_paragraph(page, json_get_text(finding, "message"));
        template_add_paragraph(page, json_get_text(finding, "evidence"));
        template_add_paragraph(page, json_get_text(finding, "advice"));
    }
}

void report_make_page(struct report *report, struct buffer *page)
{
    size_t most_rows =
        MIN(MAX(report_longest_list(report), report->analysis.files.entries), MOST_ROWS);

    template_begin(page, job_page);
    add_verdict(page, json_get(report->data, "summary"));

    for (size_t head_size = page->size;; page->size = head_size) {
        report_put_tree(json_put_object(report->data, "tree"), &report->analysis.files, most_rows);
        report_put_lists(report, most_rows);
        template_end(page, job_page, report->data);
        if (page->size <= LARGEST_PAGE || page->failed || most_rows == 0)
            return;

        /* A tenth fewer than would fit if all rows were alike. */
        most_rows = most_rows * 9 / 10 * LARGEST_PAGE / page->size;
    }
}
