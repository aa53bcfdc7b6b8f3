/* What the page's data needs beyond cli/json_writer.h. */
#ifndef IOTREE_CLI_REPORT_JSON_H
#define IOTREE_CLI_REPORT_JSON_H

#include "cli/json_writer.h"

/* The text as a terminal would be given it (base/escape.h); NULL is null. */
void json_add_line(struct buffer *json, const char *key, const char *text);

void json_add_flag(struct buffer *json, const char *key, bool is_set);

/* 0 if it is not finite. */
void json_add_finite(struct buffer *json, const char *key, double real);

/* To four digits, one more than the page shows, since the rest would not compress. */
void json_add_rounded(struct buffer *json, const char *key, uint64_t count);
void json_add_rounded_ns(struct buffer *json, const char *key, uint64_t ns);

/* Objects that may be too many for the page. All zeros is an empty list. */
struct json_list {
    struct buffer text;
    struct buffer rows;
};

/* Starts an object and gives the buffer for its members. It needs no closing bracket. */
struct buffer *json_list_row(struct json_list *list, uint64_t weight);

size_t json_list_length(const struct json_list *list);

/* Adds {"total": N, "rows": [...]} with at most `most` rows, heaviest first. */
void json_list_add(struct buffer *json, const char *key, struct json_list *list, size_t most);
void json_list_free(struct json_list *list);

#endif
