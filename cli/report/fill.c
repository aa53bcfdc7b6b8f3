/* Makes the page of one job, with as many rows as it has room for. */
#include "cli/page/template.h"
#include "cli/report/report.h"

/* The files' own pages give up their rows before anything else does, but for the last few. */
enum { MOST_DETAILS = 500000, SPARED_DETAILS = 20000, MOST_FRAMES = 40000 };

extern const char job_page[]; /* from page/ */

/* For viewers that run no scripts. */
static void add_verdict(struct buffer *page, const json_object *summary)
{
    const char *kill = json_get_text(json_get(summary, "endings"), "killed");

    template_add_paragraph(page, json_get_text(summary, "verdict"));
    if (kill)
        template_add_paragraph(page, kill);
    JSON_EACH (finding, json_get(summary, "findings")) {
        buffer_add_text(page, "<hr>");
        template_add_paragraph(page, json_get_text(finding, "message"));
        template_add_paragraph(page, json_get_text(finding, "evidence"));
        template_add_paragraph(page, json_get_text(finding, "advice"));
    }
}

/* A tenth fewer than would fit if all rows were alike. */
static size_t fewer(size_t rows, const struct buffer *page)
{
    return rows * 9 / 10 * LARGEST_PAGE / page->size;
}

void report_make_page(struct report *report, struct buffer *page)
{
    size_t rows = MIN(MAX(report_longest_list(report), report->analysis.files.entries), MOST_ROWS);
    size_t details = MIN(report_rows_of_file_pages(report), MOST_DETAILS);
    size_t frames = MOST_FRAMES;

    template_begin(page, job_page);
    add_verdict(page, json_get(report->data, "summary"));

    for (size_t head_size = page->size;; page->size = head_size) {
        report_put_tree(report, rows);
        report_put_file_pages(report, details);
        report_put_stacks(report, frames);
        report_put_lists(report, rows);
        template_end(page, job_page, report->data);
        if (page->size <= LARGEST_PAGE || page->failed || rows + frames == 0)
            return;

        if (details > SPARED_DETAILS) {
            details = MAX(details / 2, SPARED_DETAILS);
        } else {
            rows = fewer(rows, page);
            details = fewer(details, page);
            frames = fewer(frames, page);
        }
    }
}
