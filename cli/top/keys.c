/* What each key does to the screen. */
#include "cli/top/screen.h"

#include <curses.h>
#include <limits.h>

enum { ESCAPE = 27, DELETE = 127, CONTROL_L = 12 };

/* By view. */
static const char view_keys[] = "JumaA";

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

static void go_down(struct screen *screen, const struct row *parent)
{
    if (parent->level == LEVEL_PROCESS || screen->shows_phases || !parent->count)
        return;

    const struct row *row = parent->children[screen->cursor];

    screen->path[++screen->depth] = row_whole(row)->key;
    go_to_top(screen);

    /* The model has no files of a process until a sample is taken with it open. */
    if (row->level == LEVEL_PROCESS)
        screen->due_ns = 0;
}

/* In a group, a job's row is its share. */
static void go_up(struct screen *screen)
{
    uint64_t left = screen->path[screen->depth--];
    const struct row *parent = screen_settle(screen);

    screen->selected = parent->level == LEVEL_GROUP ? model_key_of(parent, left) : left;
}

static void show_view(struct screen *screen, uint64_t view)
{
    screen->path[0] = view;
    screen->depth = 0;
    screen->shows_phases = false;
    go_to_top(screen);
}

/* Among the jobs, it takes the selected one's. */
static void toggle_phases(struct screen *screen, const struct row *parent)
{
    bool lists_jobs = parent->level == LEVEL_ALL || parent->level == LEVEL_GROUP;

    if (parent->level == LEVEL_VIEW || (lists_jobs && !parent->count))
        return;
    if (lists_jobs)
        go_down(screen, parent);

    screen->shows_phases = !screen->shows_phases;
    go_to_top(screen);
}

static void sort_by(struct screen *screen, enum column column)
{
    if (column == COLUMNS)
        return;

    screen->order.is_reversed = column == screen->order.column && !screen->order.is_reversed;
    screen->order.column = column;
    go_to_top(screen);
}

static void take_key(struct screen *screen, int key)
{
    const struct row *parent = screen_settle(screen);
    const char *view = key <= CHAR_MAX ? memchr(view_keys, key, VIEWS) : NULL;

    switch (key) {
    case '\n':
    case '\r':
    case KEY_ENTER:
    case KEY_RIGHT:
    case 'l':
        go_down(screen, parent);
        break;
    case ESCAPE:
    case DELETE:
    case '\b':
    case KEY_BACKSPACE:
    case KEY_LEFT:
    case 'h':
        if (screen->shows_phases)
            toggle_phases(screen, parent);
        else if (screen->depth > 0)
            go_up(screen);
        break;
    case '\t':
        show_view(screen, (screen->path[0] + 1) % VIEWS);
        break;
    case 'p':
        toggle_phases(screen, parent);
        break;
    case KEY_UP:
    case 'k':
        move_cursor(screen, parent, -1);
        break;
    case KEY_DOWN:
    case 'j':
        move_cursor(screen, parent, 1);
        break;
    case KEY_PPAGE:
    case KEY_NPAGE:
        move_cursor(screen, parent, (key == KEY_PPAGE ? -1 : 1) * (long)screen_page());
        break;
    case KEY_END:
    case 'G':
        move_cursor(screen, parent, (long)parent->count);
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
        if (view)
            show_view(screen, (uint64_t)(view - view_keys));
        else
            sort_by(screen, order_of_key(key));
    }
}

bool screen_take_keys(struct screen *screen)
{
    int key;

    while ((key = getch()) != ERR && key != 'q') {
        if (screen->shows_help)
            screen->shows_help = key == KEY_RESIZE;
        else
            take_key(screen, key);
    }
    return key != 'q';
}
