#include "cli/json_writer.h"

#include "base/clock.h"
#include "base/escape.h"
#include "cli/output.h"

#include <ctype.h>

void json_start_value(struct buffer *json, const char *key)
{
    if (json->size > 0 && !strchr("{[", json->bytes[json->size - 1]))
        buffer_add_text(json, ", ");
    if (!key)
        return;

    buffer_add_char(json, '"');
    for (; *key; key++)
        buffer_add_char(json, (char)tolower(*key));
    buffer_add_text(json, "\": ");
}

void json_open_group(struct buffer *json, const char *key, char bracket)
{
    json_start_value(json, key);
    buffer_add_char(json, bracket);
}

void json_add_text(struct buffer *json, const char *key, const char *text)
{
    json_start_value(json, key);
    if (text)
        escape_json(json, text);
    else
        buffer_add_text(json, "null");
}

void json_add_count(struct buffer *json, const char *key, uint64_t count)
{
    json_start_value(json, key);
    buffer_add_unsigned(json, count);
}

void json_add_number(struct buffer *json, const char *key, int64_t number)
{
    json_start_value(json, key);
    buffer_add_signed(json, number);
}

void json_add_real(struct buffer *json, const char *key, double real)
{
    json_start_value(json, key);
    output_format(json, "%.15g", real);
}

void json_add_ns(struct buffer *json, const char *key, uint64_t ns)
{
    json_add_real(json, key, (double)ns / NS_PER_SECOND);
}
