/* Makes, reads and prints json-c's objects in our manner: text keeps every byte, and a real has 15
 * digits. It is a target of its own, `json`, and not for the profiled process.
 *
 * Each json_put call adds a member to an object, or with a NULL key an element to an array. The
 * parent owns what is added. If memory runs out, the thread's next json_print fails. */
#ifndef IOTREE_BASE_JSON_H
#define IOTREE_BASE_JSON_H

#include "base/buffer.h"

#include <json-c/json_object.h>

/* These give what they added. With a NULL parent and key they make a root, which the caller frees
 * with json_object_put. */
json_object *json_put(json_object *parent, const char *key, json_object *value);
json_object *json_put_object(json_object *parent, const char *key);
json_object *json_put_array(json_object *parent, const char *key);

/* NULL is null. The text is printed by escape_json. */
void json_put_text(json_object *parent, const char *key, const char *text);

/* The same for the text of a buffer, which it frees. */
void json_take_text(json_object *parent, const char *key, struct buffer *text);

void json_put_count(json_object *parent, const char *key, uint64_t count);
void json_put_number(json_object *parent, const char *key, int64_t number);
void json_put_flag(json_object *parent, const char *key, bool is_set);

/* A real that isn't finite becomes 0. Nanoseconds are put as seconds. */
void json_put_real(json_object *parent, const char *key, double real);
void json_put_ns(json_object *parent, const char *key, uint64_t ns);

/* A column is the text of an array that is too long to hold as objects, which take a kilobyte each.
 * The first gives the buffer, ready for the next value's text. The second puts it, and frees it. */
struct buffer *json_column_next(struct buffer *column);
void json_put_column(json_object *parent, const char *key, struct buffer *column);

/* A member of an object: NULL, 0 or false if either is missing. */
#define json_get json_object_object_get
#define json_get_text(object, key) json_object_get_string(json_get(object, key))
#define json_get_count(object, key) json_object_get_uint64(json_get(object, key))
#define json_get_number(object, key) json_object_get_int64(json_get(object, key))
#define json_get_real(object, key) json_object_get_double(json_get(object, key))
#define json_get_flag(object, key) json_object_get_boolean(json_get(object, key))

/* 0 for anything but an array. */
size_t json_length(const json_object *array);

/* An array's first element, or NULL if it has none. */
json_object *json_first(const json_object *array);

/* Over the elements of an array that are not null. A `break` only goes on to the next. */
#define JSON_EACH(item, array)                                              \
    for (size_t item##_at = 0; item##_at < json_length(array); item##_at++) \
        for (json_object *item = json_object_array_get_idx(array, item##_at); item; item = NULL)

/* For a caller whose own memory ran out as it made an object. */
void json_fail(void);

/* Whether memory ran out on this thread since the last call, or the last json_print. */
bool json_has_failed(void);

/* Appends a value on one line, and frees it. A failure is left in the buffer. */
void json_print(struct buffer *out, json_object *value);

#endif
