/* Appends JSON to a buffer that holds nothing else. Each call adds a member of an object, or with a
 * NULL key an element of an array. Keys are our own words, and are put in lower case. */
#ifndef IOTREE_CLI_JSON_WRITER_H
#define IOTREE_CLI_JSON_WRITER_H

#include "base/buffer.h"

/* The caller appends the value, or the members and the closing bracket. */
void json_start_value(struct buffer *json, const char *key);
void json_open_group(struct buffer *json, const char *key, char bracket);

void json_add_text(struct buffer *json, const char *key, const char *text); /* NULL is null */
void json_add_count(struct buffer *json, const char *key, uint64_t count);
void json_add_number(struct buffer *json, const char *key, int64_t number);
void json_add_real(struct buffer *json, const char *key, double real);
void json_add_ns(struct buffer *json, const char *key, uint64_t ns); /* as seconds */

#endif
