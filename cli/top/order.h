/* The columns of the table, and rows sorted by one of them. */
#ifndef IOTREE_CLI_TOP_ORDER_H
#define IOTREE_CLI_TOP_ORDER_H

#include "cli/top/model.h"

enum column {
    COLUMN_ID,
    COLUMN_PLACE, /* a job's processes, a process's host */
    COLUMN_STATE,
    COLUMN_READ_RATE,
    COLUMN_WRITE_RATE,
    COLUMN_CALL_RATE,
    COLUMN_READ,
    COLUMN_WRITTEN,
    COLUMN_HISTORY, /* sorts by bytes a second, in both directions */
    COLUMN_NAME,
    COLUMNS
};

/* Amounts come largest first, and the others smallest first. */
struct order {
    enum column column;
    bool is_reversed;
};

/* The column that a key or a word of --sort stands for; COLUMNS if none. */
enum column order_of_key(int key);
enum column order_of_word(const char *word);
const char *order_word(enum column column);

void order_children(struct row *parent, struct order order);

#endif
