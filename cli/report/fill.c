/* Fills the page's two gaps. The data is JSON, deflated and in base 64, so that no text of the
 * log's ever meets the HTML parser. */
#include "cli/report/report.h"
#include "joblog/write/deflate.h"

#define VERDICT_GAP "<!--verdict-->"
#define DATA_GAP "<!--data-->"

enum { LARGEST_PAGE = 4900000, MOST_ROWS = 250000 };

extern const char job_page[]; /* from page/ */

static void add_paragraph(struct buffer *page, const char *text)
{
    buffer_add_text(page, "<p>");
    for (; text && *text; text++) {
        if (*text == '<' || *text == '&')
            buffer_add_text(page, *text == '<' ? "&lt;" : "&amp;");
        else
            buffer_add_char(page, *text);
    }
    buffer_add_text(page, "</p>\n");
}

/* For viewers that run no scripts. */
static void add_verdict(struct buffer *page, const json_object *summary)
{
    add_paragraph(page, json_get_text(summary, "verdict"));
    JSON_EACH (finding, json_get(summary, "findings")) {
        buffer_add_text(page, "<hr>");
        add_paragraph(page, json_get_text(finding, "message"));
        add_paragraph(page, json_get_text(finding, "evidence"));
        add_paragraph(page, json_get_text(finding, "advice"));
    }
}

static void add_base64(struct buffer *page, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

    for (size_t at = 0; at < size; at += 3) {
        uint32_t group = 0;

        for (size_t i = at; i < at + 3; i++)
            group = group << 8 | (i < size ? bytes[i] : 0);
        for (size_t i = 0; i < 4; i++)
            buffer_add_char(page, at + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=');
    }
}

static void add_data(struct report *report, struct buffer *page, size_t most_rows)
{
    struct buffer json = {0};
    struct buffer packed = {0};

    report_put_tree(json_put_object(report->data, "tree"), &report->analysis.files, most_rows);
    report_put_lists(report, most_rows);
    json_print(&json, json_object_get(report->data));

    deflate_add(&packed, &json);
    add_base64(page, (const uint8_t *)packed.bytes, packed.size);
    page->failed |= json.failed || packed.failed;
    buffer_free(&json);
    buffer_free(&packed);
}

void report_make_page(struct report *report, struct buffer *page)
{
    const char *verdict_gap = strstr(job_page, VERDICT_GAP);
    const char *middle = verdict_gap + strlen(VERDICT_GAP);
    const char *data_gap = strstr(middle, DATA_GAP);
    size_t most_rows =
        MIN(MAX(report_longest_list(report), report->analysis.files.entries), MOST_ROWS);

    buffer_add(page, job_page, (size_t)(verdict_gap - job_page));
    add_verdict(page, json_get(report->data, "summary"));
    buffer_add(page, middle, (size_t)(data_gap - middle));

    for (size_t head_size = page->size;; page->size = head_size) {
        add_data(report, page, most_rows);
        buffer_add_text(page, data_gap + strlen(DATA_GAP));
        if (page->size <= LARGEST_PAGE || page->failed || most_rows == 0)
            return;

        /* A tenth fewer than would fit if all rows were alike. */
        most_rows = most_rows * 9 / 10 * LARGEST_PAGE / page->size;
    }
}
