#include "base/json.h"

#include "base/clock.h"
#include "base/escape.h"

#include <json-c/printbuf.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static __thread bool has_failed;

static void add(json_object *parent, const char *key, json_object *value)
{
    int status = -1;

    if (parent && key)
        status = json_object_object_add(parent, key, value);
    else if (parent)
        status = json_object_array_add(parent, value);
    has_failed |= status != 0;
}

json_object *json_put(json_object *parent, const char *key, json_object *value)
{
    has_failed |= !value;
    if (parent || key)
        add(parent, key, value);
    return value;
}

json_object *json_put_object(json_object *parent, const char *key)
{
    return json_put(parent, key, json_object_new_object());
}

json_object *json_put_array(json_object *parent, const char *key)
{
    return json_put(parent, key, json_object_new_array());
}

/* json-c itself would print bytes that aren't UTF-8 as they are, which no parser takes. */
static int print_text(json_object *text, struct printbuf *out, int level, int flags)
{
    struct buffer escaped = {0};

    (void)level;
    (void)flags;
    escape_json(&escaped, json_object_get_string(text));

    int result = escaped.failed ? -1 : printbuf_memappend(out, escaped.bytes, (int)escaped.size);

    buffer_free(&escaped);
    return result;
}

void json_put_text(json_object *parent, const char *key, const char *text)
{
    if (!text) {
        add(parent, key, NULL);
        return;
    }

    json_object *value = json_put(parent, key, json_object_new_string(text));
    if (value)
        json_object_set_serializer(value, print_text, NULL, NULL);
}

void json_take_text(json_object *parent, const char *key, struct buffer *text)
{
    json_put_text(parent, key, buffer_text(text));
    has_failed |= text->failed;
    buffer_free(text);
}

void json_put_count(json_object *parent, const char *key, uint64_t count)
{
    json_put(parent, key, json_object_new_uint64(count));
}

void json_put_number(json_object *parent, const char *key, int64_t number)
{
    json_put(parent, key, json_object_new_int64(number));
}

void json_put_flag(json_object *parent, const char *key, bool is_set)
{
    json_put(parent, key, json_object_new_boolean(is_set));
}

void json_put_real(json_object *parent, const char *key, double real)
{
    char spelled[32];

    real = isfinite(real) ? real : 0;
    snprintf(spelled, sizeof spelled, "%.15g", real);
    json_put(parent, key, json_object_new_double_s(real, spelled));
}

void json_put_ns(json_object *parent, const char *key, uint64_t ns)
{
    json_put_real(parent, key, (double)ns / NS_PER_SECOND);
}

struct buffer *json_column_next(struct buffer *column)
{
    buffer_add_char(column, column->size ? ',' : '[');
    return column;
}

void json_put_column(json_object *parent, const char *key, struct buffer *column)
{
    buffer_add_text(column, column->size ? "]" : "[]");

    char *text = column->failed ? NULL : strdup(buffer_text(column));
    json_object *array = json_put(parent, key, text ? json_object_new_array() : NULL);

    if (array)
        json_object_set_serializer(array, json_object_userdata_to_json_string, text,
                                   json_object_free_userdata);
    else
        free(text);
    buffer_free(column);
}

size_t json_length(const json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

json_object *json_first(const json_object *array)
{
    return json_length(array) ? json_object_array_get_idx(array, 0) : NULL;
}

void json_fail(void)
{
    has_failed = true;
}

bool json_has_failed(void)
{
    bool had_failed = has_failed;

    has_failed = false;
    return had_failed;
}

void json_print(struct buffer *out, json_object *value)
{
    size_t length = 0;
    const char *text = json_object_to_json_string_length(value, JSON_C_TO_STRING_SPACED, &length);

    buffer_add(out, text, length);
    out->failed |= json_has_failed() || !text;
    json_object_put(value);
}
