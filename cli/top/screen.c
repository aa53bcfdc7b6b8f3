#include "cli/top/screen.h"

#include "cli/human.h"
#include "cli/output.h"
#include "cli/top/cells.h"
#include "cli/top/table.h"

#include <curses.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { ESCAPE_DELAY_MS = 25, SUMMARY_WIDTH = 36 };

/* A low terminal gives up the summary, and then the title and the last line. */
enum { LINES_FOR_SUMMARY = 10, LINES_FOR_FRAME = 4, SUMMARY_LINES = 3 };

static const char help_line[] = "q quit  ? help  Enter open  Esc back  sort: b r w c R W i s n";

static const char *const help_page[] = {
    "Enter, Right, l           open a job's processes, or a process's files",
    "Esc, Backspace, Left, h   go back",
    "Up, Down, k, j            move; also PgUp, PgDn, Home, End, g, G",
    "b                         sort by bytes a second, read and written",
    "r, w, c                   sort by read rate, write rate, calls a second",
    "R, W                      sort by total read, total written",
    "i, s, n                   sort by id or rank, state, name",
    "                          the same key again turns the order round",
    "q, Ctrl-C                 quit",
    "",
    "Any other key closes this page.",
};

static struct buffer line;

static void close_terminal(void)
{
    endwin();
}

bool screen_open(void)
{
    if (!newterm(NULL, stdout, stdin))
        return false;

    if (!tigetstr("cup")) {
        endwin();
        return false;
    }

    atexit(close_terminal);
    cbreak();
    noecho();
    curs_set(0);
    keypad(stdscr, true);
    nodelay(stdscr, true);
    set_escdelay(ESCAPE_DELAY_MS);
    return true;
}

void screen_resize(void)
{
    struct winsize size;

    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resizeterm(size.ws_row, size.ws_col);
    clearok(curscr, true);
}

static int titles_line(void)
{
    return LINES >= LINES_FOR_SUMMARY ? 1 + SUMMARY_LINES : LINES >= LINES_FOR_FRAME;
}

size_t screen_page(void)
{
    return (size_t)(LINES - titles_line() - 1 - (LINES >= LINES_FOR_FRAME));
}

/* Draws `line` and empties it. */
static void put_line(int y, attr_t look)
{
    const char *text = buffer_text(&line);

    mvaddnstr(y, 0, text, (int)cells_fitting(text, COLS));
    mvchgat(y, 0, -1, look, 0, NULL);
    line.size = 0;
}

static void put_text(int y, attr_t look, const char *words)
{
    cells_add_text(&line, words, COLS, CUT_END);
    put_line(y, look);
}

static void add_place(struct buffer *out, const struct screen *screen, const struct row *row)
{
    if (!row->parent) {
        output_format(out, "iotree top: %s", screen->feed->title);
        return;
    }

    add_place(out, screen, row->parent);
    if (row->level == LEVEL_JOB)
        output_format(out, " > job %s", row->id);
    else if (row->rank != NO_RANK)
        output_format(out, " > rank %lld", (long long)row->rank);
    else
        output_format(out, " > %s", row->id);
}

static void draw_title(const struct screen *screen, const struct row *parent)
{
    static struct buffer words;

    words.size = 0;
    add_place(&words, screen, parent);
    if (parent->parent)
        output_format(&words, ": %s", parent->name);
    put_text(0, A_BOLD, buffer_text(&words));
}

static void draw_summary(const struct row *parent)
{
    static const char *const labels[AMOUNTS] = {"read", "write", "calls"};
    static const enum column rates[AMOUNTS] = {COLUMN_READ_RATE, COLUMN_WRITE_RATE,
                                               COLUMN_CALL_RATE};
    static struct buffer scratch;
    int room = COLS - SUMMARY_WIDTH;

    for (enum amount i = 0; i < AMOUNTS; i++) {
        uint64_t total = parent->reading.totals[i];

        output_format(&line, "%-5s %8s%s  total %8s    ", labels[i],
                      table_cell(&scratch, parent, rates[i]), parent->rates[i] > 0 ? "/s" : "  ",
                      (i == CALLS ? human_count(total) : human_bytes(total)).text);
        cells_add_history(&line, parent, i, i, room < HISTORY_LENGTH ? room : HISTORY_LENGTH);
        put_line(1 + (int)i, A_NORMAL);
    }
}

static void scroll_to_cursor(struct screen *screen, size_t count, size_t page)
{
    if (screen->first_shown + page > count)
        screen->first_shown = count > page ? count - page : 0;
    if (screen->cursor >= screen->first_shown + page)
        screen->first_shown = screen->cursor + 1 - page;
    if (screen->cursor < screen->first_shown)
        screen->first_shown = screen->cursor;
}

static const char *words_for_no_rows(const struct screen *screen)
{
    if (screen->level > LEVEL_ALL)
        return "Nothing to list here.";
    if (screen->feed->failure.size)
        return "";
    return screen->feed->model->sample ? screen->feed->when_empty : "Waiting for an answer.";
}

static void draw_table(struct screen *screen, const struct row *parent)
{
    enum column sorted = screen->order.column;
    struct table table = table_fit(parent, COLS, sorted);
    int sorted_at = table_add_titles(&line, &table, sorted);
    int y = titles_line();
    size_t page = screen_page();

    put_line(y, A_REVERSE);
    if (sorted_at >= 0)
        mvchgat(y, sorted_at, (int)strlen(table_title(sorted, table.level)),
                A_REVERSE | A_BOLD | A_UNDERLINE, 0, NULL);
    if (!parent->count && page)
        put_text(y + 1, A_NORMAL, words_for_no_rows(screen));

    scroll_to_cursor(screen, parent->count, page);
    for (size_t i = screen->first_shown; i < parent->count && i < screen->first_shown + page; i++) {
        const struct row *row = parent->children[i];
        bool is_current = row->state == ROW_RUNNING && !screen->feed->failure.size;

        table_add_row(&line, &table, row);
        put_line(++y, (i == screen->cursor ? A_REVERSE : 0) | (is_current ? 0 : A_DIM));
    }
}

static void draw_last_line(const struct screen *screen, const struct row *parent)
{
    struct feed *feed = screen->feed;

    if (feed->failure.size) {
        put_text(LINES - 1, A_BOLD | A_REVERSE, buffer_text(&feed->failure));
    } else if (feed_caveat(feed)) {
        put_text(LINES - 1, A_BOLD, feed_caveat(feed));
    } else {
        output_format(&line, "%s (%s%s)", help_line, screen->order.is_reversed ? "-" : "",
                      order_word(screen->order.column));
        if (parent->count > screen_page())
            output_format(&line, "  %zu/%zu", screen->cursor + 1, parent->count);
        put_line(LINES - 1, A_NORMAL);
    }
}

void screen_draw(struct screen *screen)
{
    const struct row *parent = screen_settle(screen);

    erase();
    if (screen->shows_help) {
        for (int y = 0; y < (int)COUNT_OF(help_page); y++)
            put_text(y, A_NORMAL, help_page[y]);
    } else {
        if (LINES >= LINES_FOR_FRAME)
            draw_title(screen, parent);
        if (LINES >= LINES_FOR_SUMMARY)
            draw_summary(parent);
        draw_table(screen, parent);
        if (LINES >= LINES_FOR_FRAME || screen->feed->failure.size)
            draw_last_line(screen, parent);
    }
    refresh();
}
