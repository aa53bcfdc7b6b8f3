/* Pieces of what a user typed, compared and cut without copying and without the locale. */
#ifndef IOTREE_CONFIG_SPAN_H
#define IOTREE_CONFIG_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

struct span {
    const char *start;
    size_t length;
};

static inline struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

/* What follows the first `count` bytes. */
static inline struct span span_after(struct span text, size_t count)
{
    return (struct span){text.start + count, text.length - count};
}

/* How many bytes come before the first of `stops`: all, if none is there. */
size_t span_until(struct span text, const char *stops);

/* Without the blanks around it. */
struct span span_trim(struct span text);

/* Trimmed, and without a pair of quotes that encloses all of it. */
struct span span_bare(struct span text);

/* Words are equal if their plain letters are: those are in upper case, with '_' for '-'. */
char span_plain_letter(char c);
bool span_is(struct span text, const char *word);

/* Removes `prefix` and the blanks after it, if the text starts with that word. */
bool span_take(struct span *text, const char *prefix);

/* Takes the next item of a comma list, bare; empty ones are skipped. A comma after a backslash
 * belongs to its item. */
bool span_take_item(struct span *list, struct span *item);
size_t span_count_items(struct span list);

struct word {
    const char *text;
    unsigned long long value;
};

/* The entry for `text` in a table that ends with {0}; NULL if there is none. */
const struct word *span_find(struct span text, const struct word *words);

#endif
