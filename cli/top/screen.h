/* Draws one level of the model with ncurses, and moves through it by keys. */
#ifndef IOTREE_CLI_TOP_SCREEN_H
#define IOTREE_CLI_TOP_SCREEN_H

#include "cli/top/feed.h"
#include "cli/top/order.h"

/* Rows are held by key, since any sample may drop them. */
struct screen {
    struct feed *feed;
    struct order order;
    enum level level;          /* of the row whose children are listed */
    uint64_t path[LEVEL_FILE]; /* that row and those above it, by level */
    uint64_t selected;         /* 0 stays on the first line, whichever row is there */
    size_t cursor;
    size_t first_shown;
    bool shows_help;
};

enum key_outcome { KEY_HANDLED, KEY_WANTS_SAMPLE, KEY_QUITS };

/* False if ncurses can't drive this terminal. It is put back when the program exits. */
bool screen_open(void);
void screen_resize(void);
void screen_draw(struct screen *screen);

/* Acts on all the keys that wait. */
enum key_outcome screen_take_keys(struct screen *screen);

/* The row whose children are listed, with them in order and the cursor on the selected one. */
struct row *screen_settle(struct screen *screen);

/* How many rows fit. */
size_t screen_page(void);

#endif
