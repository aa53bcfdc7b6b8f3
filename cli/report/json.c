#include "cli/report/json.h"

#include "base/escape.h"

#include <math.h>
#include <stdlib.h>

enum { ROUNDED_BELOW = 10000 };

struct row {
    uint64_t weight;
    size_t start; /* in the list's text, where a NUL ends it */
};

void json_add_line(struct buffer *json, const char *key, const char *text)
{
    static struct buffer line;

    line.size = 0;
    if (text)
        escape_line(&line, text);
    json_add_text(json, key, text ? buffer_text(&line) : NULL);
    json->failed |= line.failed;
}

void json_add_flag(struct buffer *json, const char *key, bool is_set)
{
    json_start_value(json, key);
    buffer_add_text(json, is_set ? "true" : "false");
}

void json_add_finite(struct buffer *json, const char *key, double real)
{
    json_add_real(json, key, isfinite(real) ? real : 0);
}

static void add_scaled(struct buffer *json, const char *key, uint64_t count, int exponent)
{
    for (; count >= ROUNDED_BELOW; exponent++)
        count = count / 10 + (count < 10 * ROUNDED_BELOW && count % 10 >= 5);

    json_add_count(json, key, count);
    if (count && exponent) {
        buffer_add_char(json, 'e');
        buffer_add_signed(json, exponent);
    }
}

void json_add_rounded(struct buffer *json, const char *key, uint64_t count)
{
    add_scaled(json, key, count, 0);
}

void json_add_rounded_ns(struct buffer *json, const char *key, uint64_t ns)
{
    add_scaled(json, key, ns, -9);
}

struct buffer *json_list_row(struct json_list *list, uint64_t weight)
{
    buffer_add_char(&list->text, '\0');

    const struct row row = {weight, list->text.size};

    buffer_add(&list->rows, &row, sizeof row);
    buffer_add_char(&list->text, '{');
    return &list->text;
}

size_t json_list_length(const struct json_list *list)
{
    return list->rows.size / sizeof(struct row);
}

static int heaviest_first(const void *a, const void *b)
{
    const struct row *x = a;
    const struct row *y = b;

    if (x->weight != y->weight)
        return x->weight > y->weight ? -1 : 1;
    return x->start < y->start ? -1 : 1;
}

void json_list_add(struct buffer *json, const char *key, struct json_list *list, size_t most)
{
    struct row *rows = (void *)list->rows.bytes;
    size_t count = json_list_length(list);
    const char *text = buffer_text(&list->text);

    json->failed |= list->text.failed || list->rows.failed;
    if (json->failed)
        return;
    if (count > 0)
        qsort(rows, count, sizeof *rows, heaviest_first);

    json_open_group(json, key, '{');
    json_add_count(json, "total", count);
    json_open_group(json, "rows", '[');
    for (size_t i = 0; i < count && i < most; i++) {
        json_start_value(json, NULL);
        buffer_add_text(json, text + rows[i].start);
        buffer_add_char(json, '}');
    }
    buffer_add_text(json, "]}");
}

void json_list_free(struct json_list *list)
{
    buffer_free(&list->text);
    buffer_free(&list->rows);
}
