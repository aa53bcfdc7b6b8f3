/* The data is JSON, deflated and in base 64, so that a log's text never meets the HTML parser. */
#include "cli/page/template.h"

#include "base/escape.h"
#include "joblog/write/deflate.h"

#include <json-c/linkhash.h>

#define VERDICT_GAP "<!--verdict-->"
#define DATA_GAP "<!--data-->"

void template_escape(json_object *value)
{
    static struct buffer line;

    JSON_EACH (item, value)
        template_escape(item);

    if (json_object_is_type(value, json_type_object))
        for (struct lh_entry *at = json_object_get_object(value)->head; at; at = at->next)
            template_escape(lh_entry_v(at));

    if (json_object_is_type(value, json_type_string))
        json_object_set_string(value, escaped_line(&line, json_object_get_string(value)));
}

void template_begin(struct buffer *page, const char *template)
{
    buffer_add(page, template, (size_t)(strstr(template, VERDICT_GAP) - template));
}

void template_add_paragraph(struct buffer *page, const char *text)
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

void template_end(struct buffer *page, const char *template, json_object *data)
{
    const char *middle = strstr(template, VERDICT_GAP) + strlen(VERDICT_GAP);
    const char *gap = strstr(middle, DATA_GAP);
    struct buffer json = {0};
    struct buffer packed = {0};

    json_print(&json, json_object_get(data));
    deflate_add(&packed, &json);

    buffer_add(page, middle, (size_t)(gap - middle));
    add_base64(page, (const uint8_t *)packed.bytes, packed.size);
    buffer_add_text(page, gap + strlen(DATA_GAP));

    page->failed |= json.failed || packed.failed;
    buffer_free(&json);
    buffer_free(&packed);
}
