/* The interactive `top`. screen.c draws one level of the model with ncurses, and waits for the next
 * sample or key. keys.c moves through the model. */
#ifndef IOTREE_CLI_TOP_SCREEN_H
#define IOTREE_CLI_TOP_SCREEN_H

#include "cli/top/top.h"

/* A view, a group, a job and a process. */
enum { LONGEST_PATH = 4 };

/* Rows are held by key, since any sample may drop them. */
struct screen {
    struct feed *feed;
    struct order order;
    uint64_t path[LONGEST_PATH]; /* from a view to the row whose children are listed */
    size_t depth;                /* that row's place in the path */
    uint64_t selected;           /* 0 stays on the first line, whichever row is there */
    size_t cursor;
    size_t first_shown;
    bool shows_phases; /* of that row, in place of its children */
    bool shows_help;
    uint64_t due_ns; /* of the next sample, on the steady clock */
};

/* The row whose children are listed, with them in order and the cursor on the selected one. */
struct row *screen_settle(struct screen *screen);

/* How many rows the terminal has room for. */
size_t screen_page(void);

/* Acts on all the keys that wait. False if the user quits. */
bool screen_take_keys(struct screen *screen);

#endif
