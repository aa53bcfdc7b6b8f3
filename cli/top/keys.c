#include "cli/top/screen.h"

#include <curses.h>

enum { ESCAPE = 27, DELETE = 127, CONTROL_L = 12 };

struct row *screen_settle(struct screen *screen)
{
    struct model *model = screen->feed->model;
    struct row *parent;

    while (!(parent = model_find(model, screen->path[screen->level])))
        screen->level--;

    model->opened_key = screen->level == LEVEL_PROCESS ? parent->key : 0;
    order_children(parent, screen->order);

    for (size_t i = 0; i < parent->count; i++)
        if (parent->children[i]->key == screen->selected)
            screen->cursor = i;
    if (screen->cursor >= parent->count)
        screen->cursor = parent->count ? parent->count - 1 : 0;
    return parent;
}

static void move_cursor(struct screen *screen, const struct row *parent, long lines)
{
    long last = (long)parent->count - 1;
    long cursor = (long)screen->cursor + lines;

    if (last < 0)
        return;

    screen->cursor = (size_t)(cursor < 0 ? 0 : cursor > last ? last : cursor);
    screen->selected = parent->children[screen->cursor]->key;
}

static void go_to_top(struct screen *screen)
{
    screen->selected = 0;
    screen->cursor = 0;
}

static enum key_outcome go_down(struct screen *screen, const struct row *parent)
{
    if (screen->level == LEVEL_PROCESS || !parent->count)
        return KEY_HANDLED;

    screen->path[++screen->level] = parent->children[screen->cursor]->key;
    go_to_top(screen);
    return screen->level == LEVEL_PROCESS ? KEY_WANTS_SAMPLE : KEY_HANDLED;
}

static void sort_by(struct screen *screen, enum column column)
{
    if (column == COLUMNS)
        return;

    screen->order.is_reversed = column == screen->order.column && !screen->order.is_reversed;
    screen->order.column = column;
    go_to_top(screen);
}

static long lines_moved_by(int key, const struct row *parent)
{
    switch (key) {
    case KEY_UP:
    case 'k':
        return -1;
    case KEY_DOWN:
    case 'j':
        return 1;
    case KEY_PPAGE:
        return -(long)screen_page();
    case KEY_NPAGE:
        return (long)screen_page();
    case KEY_END:
    case 'G':
        return (long)parent->count;
    default:
        return 0;
    }
}

static enum key_outcome take_key(struct screen *screen, int key)
{
    const struct row *parent = screen_settle(screen);

    switch (key) {
    case '\n':
    case '\r':
    case KEY_ENTER:
    case KEY_RIGHT:
    case 'l':
        return go_down(screen, parent);
    case ESCAPE:
    case DELETE:
    case '\b':
    case KEY_BACKSPACE:
    case KEY_LEFT:
    case 'h':
        if (screen->level > LEVEL_ALL)
            screen->selected = screen->path[screen->level--];
        break;
    case KEY_HOME:
    case 'g':
        go_to_top(screen);
        break;
    case '?':
        screen->shows_help = true;
        break;
    case CONTROL_L:
        clearok(curscr, true);
        break;
    default:
        if (lines_moved_by(key, parent))
            move_cursor(screen, parent, lines_moved_by(key, parent));
        else
            sort_by(screen, order_of_key(key));
    }
    return KEY_HANDLED;
}

enum key_outcome screen_take_keys(struct screen *screen)
{
    enum key_outcome outcome = KEY_HANDLED;

    for (int key; (key = getch()) != ERR;) {
        if (key == 'q')
            return KEY_QUITS;

        if (screen->shows_help)
            screen->shows_help = key == KEY_RESIZE;
        else if (take_key(screen, key) == KEY_WANTS_SAMPLE)
            outcome = KEY_WANTS_SAMPLE;
    }
    return outcome;
}
