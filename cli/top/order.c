#include "cli/top/order.h"

#include <stdlib.h>
#include <string.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static const struct {
    char key;
    const char *word;
} choices[COLUMNS] = {
    [COLUMN_ID] = {'i', "id"},
    [COLUMN_STATE] = {'s', "state"},
    [COLUMN_READ_RATE] = {'r', "read"},
    [COLUMN_WRITE_RATE] = {'w', "write"},
    [COLUMN_CALL_RATE] = {'c', "calls"},
    [COLUMN_READ] = {'R', "total-read"},
    [COLUMN_WRITTEN] = {'W', "total-written"},
    [COLUMN_HISTORY] = {'b', "bytes"},
    [COLUMN_NAME] = {'n', "name"},
};

enum column order_of_key(int key)
{
    enum column column = 0;

    while (column < COLUMNS && !(choices[column].word && choices[column].key == key))
        column++;
    return column;
}

enum column order_of_word(const char *word)
{
    enum column column = 0;

    while (column < COLUMNS && !(choices[column].word && strcmp(choices[column].word, word) == 0))
        column++;
    return column;
}

const char *order_word(enum column column)
{
    return choices[column].word;
}

/* As unsigned numbers, ranks come before processes that have none. */
static int by_id(const struct row *a, const struct row *b)
{
    return a->rank != b->rank ? COMPARE((uint64_t)a->rank, (uint64_t)b->rank)
                              : strverscmp(a->id, b->id);
}

static int by_column(const struct row *a, const struct row *b, enum column column)
{
    switch (column) {
    case COLUMN_STATE:
        return COMPARE(a->state, b->state);
    case COLUMN_READ_RATE:
        return COMPARE(b->rates[BYTES_READ], a->rates[BYTES_READ]);
    case COLUMN_WRITE_RATE:
        return COMPARE(b->rates[BYTES_WRITTEN], a->rates[BYTES_WRITTEN]);
    case COLUMN_CALL_RATE:
        return COMPARE(b->rates[CALLS], a->rates[CALLS]);
    case COLUMN_READ:
        return COMPARE(b->reading.totals[BYTES_READ], a->reading.totals[BYTES_READ]);
    case COLUMN_WRITTEN:
        return COMPARE(b->reading.totals[BYTES_WRITTEN], a->reading.totals[BYTES_WRITTEN]);
    case COLUMN_HISTORY:
        return COMPARE(b->rates[BYTES_READ] + b->rates[BYTES_WRITTEN],
                       a->rates[BYTES_READ] + a->rates[BYTES_WRITTEN]);
    case COLUMN_NAME:
        return strverscmp(a->name, b->name);
    default:
        return by_id(a, b);
    }
}

static uint64_t bytes_moved(const struct row *row)
{
    return row->reading.totals[BYTES_READ] + row->reading.totals[BYTES_WRITTEN];
}

/* Ties are broken all the way, so that idle rows keep their places. */
static int compare_rows(const void *left, const void *right, void *context)
{
    const struct row *a = *(struct row *const *)left;
    const struct row *b = *(struct row *const *)right;
    const struct order *order = context;
    int result = by_column(a, b, order->column);

    if (result)
        return order->is_reversed == (result < 0) ? 1 : -1;
    if (a->state != b->state)
        return COMPARE(a->state, b->state);
    if (a->level == LEVEL_FILE && bytes_moved(a) != bytes_moved(b))
        return COMPARE(bytes_moved(b), bytes_moved(a));

    result = by_id(a, b);
    return result ? result : COMPARE(a->key, b->key);
}

void order_children(struct row *parent, struct order order)
{
    if (parent->count)
        qsort_r(parent->children, parent->count, sizeof(struct row *), compare_rows, &order);
}
