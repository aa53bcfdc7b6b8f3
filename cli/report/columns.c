#include "cli/report/columns.h"

#include "base/escape.h"

#include <assert.h>
#include <stdio.h>

enum { ROUNDED_BELOW = 10000 };

struct buffer *columns_first(struct columns *columns, const char *key)
{
    columns->next = 0;
    return columns_next(columns, key);
}

struct buffer *columns_next(struct columns *columns, const char *key)
{
    if (columns->next == columns->count) {
        assert(columns->count < MOST_COLUMNS);
        snprintf(columns->items[columns->count++].key, sizeof columns->items->key, "%s", key);
    }
    return json_column_next(&columns->items[columns->next++].text);
}

void columns_put(json_object *parent, struct columns *columns)
{
    for (size_t i = 0; i < columns->count; i++)
        json_put_column(parent, columns->items[i].key, &columns->items[i].text);
}

void cell_add_rounded(struct buffer *cell, uint64_t count, int exponent)
{
    for (; count >= ROUNDED_BELOW; exponent++)
        count = count / 10 + (count < 10 * ROUNDED_BELOW && count % 10 >= 5);

    buffer_add_unsigned(cell, count);
    if (count && exponent) {
        buffer_add_char(cell, 'e');
        buffer_add_signed(cell, exponent);
    }
}

void cell_add_text(struct buffer *cell, const char *text)
{
    static struct buffer line;

    if (text)
        escape_json(cell, escaped_line(&line, text));
    else
        buffer_add_text(cell, "null");
    cell->failed |= line.failed;
}
