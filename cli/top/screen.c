#include "cli/top/screen.h"

#include "base/clock.h"
#include "base/human.h"
#include "cli/command.h"
#include "cli/output.h"

#include <curses.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum { ESCAPE_DELAY_MS = 25, SUMMARY_WIDTH = 36 };

/* A low terminal gives up the summary, and then the title and the last line. */
enum { LINES_FOR_SUMMARY = 10, LINES_FOR_FRAME = 4, SUMMARY_LINES = 3 };

static const char help_line[] =
    "q quit  ? help  Enter open  Esc back  Tab users, mounts  sort: b r w c M S R W i s n";

static const char *const help_page[] = {
    "Enter, Right, l           open a group's jobs, a job's processes, or their files",
    "Esc, Backspace, Left, h   go back",
    "J, u, m, a, A             list jobs, users, mounts, applications, arrays",
    "Tab                       go on to the next of those lists",
    "p                         list the phases of a job or a process, or go back",
    "Up, Down, k, j            move; also PgUp, PgDn, Home, End, g, G",
    "b                         sort by bytes a second, read and written",
    "r, w, c                   sort by read rate, write rate, calls a second",
    "M, S                      sort by metadata calls a second, stall",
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

/* False if ncurses can't drive this terminal. It is put back when the program exits. */
static bool screen_open(void)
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

static void screen_resize(void)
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
        buffer_format(out, "iotree top: %s", screen->feed->title);
        return;
    }

    add_place(out, screen, row->parent);
    if (row->level == LEVEL_GROUP)
        buffer_format(out, " > %s %s", view_words[row->parent->key], row->name);
    else if (row->level == LEVEL_JOB)
        buffer_format(out, " > job %s", row->id);
    else if (row->rank != NO_RANK)
        buffer_format(out, " > rank %lld", (long long)row->rank);
    else
        buffer_format(out, " > %s", row->id);
}

static void draw_title(const struct screen *screen, const struct row *parent)
{
    static struct buffer words;

    words.size = 0;
    add_place(&words, screen, parent);
    if (parent->parent && parent->level != LEVEL_GROUP)
        buffer_format(&words, ": %s", parent->name);
    if (!parent->parent && screen->feed->model.hotspot.user) {
        buffer_add_text(&words, ". ");
        hotspot_add_words(&words, &screen->feed->model);
    }
    put_text(0, A_BOLD, buffer_text(&words));
}

static void draw_summary(const struct row *parent)
{
    static const char *const labels[SUMMARY_LINES] = {"read", "write", "calls"};
    int room = COLS - SUMMARY_WIDTH;

    for (enum amount i = 0; i <= CALLS; i++) {
        uint64_t total = parent->reading.totals[i];

        buffer_format(&line, "%-5s %8s%s  total %8s    ", labels[i],
                      column_cell(parent, COLUMN_READ_RATE + i), parent->rates[i] > 0 ? "/s" : "  ",
                      (i == CALLS ? human_count(total) : human_bytes(total)).text);
        cells_add_history(&line, parent, i, i, MIN(room, HISTORY_LENGTH));
        put_line(1 + (int)i, A_NORMAL);
    }
}

static void scroll_to_cursor(struct screen *screen, size_t count, size_t page)
{
    if (screen->first_shown + page > count)
        screen->first_shown = count > page ? count - page : 0;
    if (screen->cursor >= screen->first_shown + page)
        screen->first_shown = screen->cursor + 1 - page;
    screen->first_shown = MIN(screen->first_shown, screen->cursor);
}

static const char *words_for_no_rows(const struct screen *screen)
{
    if (screen->shows_phases)
        return "It has marked no phases.";
    if (screen->depth > 0 || screen->feed->model.all.count)
        return "Nothing to list here.";
    if (screen->feed->failure.size)
        return "";
    return screen->feed->model.sample ? screen->feed->when_empty : "Waiting for an answer.";
}

static void draw_table(struct screen *screen, const struct row *parent)
{
    enum column sorted = screen->order.column;
    struct layout layout = layout_fit(parent, COLS, sorted);
    int sorted_at = layout_add_titles(&line, &layout, sorted);
    int y = titles_line();
    size_t page = screen_page();

    put_line(y, A_REVERSE);
    if (sorted_at >= 0)
        mvchgat(y, sorted_at, (int)strlen(column_title(sorted, parent)),
                A_REVERSE | A_BOLD | A_UNDERLINE, 0, NULL);
    if (!parent->count && page)
        put_text(y + 1, A_NORMAL, words_for_no_rows(screen));

    scroll_to_cursor(screen, parent->count, page);
    for (size_t i = screen->first_shown; i < parent->count && i < screen->first_shown + page; i++) {
        const struct row *row = parent->children[i];
        bool is_current = row->state == ROW_RUNNING && !screen->feed->failure.size;

        layout_add_row(&line, &layout, row);
        put_line(++y, (i == screen->cursor ? A_REVERSE : 0) | (is_current ? 0 : A_DIM));
    }
}

static void draw_last_line(const struct screen *screen, const struct row *parent)
{
    struct feed *feed = screen->feed;

    if (feed->failure.size) {
        put_text(LINES - 1, A_BOLD | A_REVERSE, buffer_text(&feed->failure));
    } else if (model_caveat(&feed->model)) {
        put_text(LINES - 1, A_BOLD, model_caveat(&feed->model));
    } else {
        buffer_format(&line, "%s (%s%s)", help_line, screen->order.is_reversed ? "-" : "",
                      order_word(screen->order.column));
        if (feed->model.has_phases)
            buffer_add_text(&line, "  p phases");
        if (parent->count > screen_page())
            buffer_format(&line, "  %zu/%zu", screen->cursor + 1, parent->count);
        put_line(LINES - 1, A_NORMAL);
    }
}

struct row *screen_settle(struct screen *screen)
{
    struct model *model = &screen->feed->model;
    struct row *parent;

    while (!(parent = model_find(model, screen->path[screen->depth]))) {
        screen->depth--;
        screen->shows_phases = false;
    }

    if (parent->level == LEVEL_PROCESS)
        model_open(model, parent);
    if (screen->shows_phases)
        parent = model_phases_of(parent);
    order_children(parent, screen->order);

    for (size_t i = 0; i < parent->count; i++)
        if (parent->children[i]->key == screen->selected)
            screen->cursor = i;
    if (screen->cursor >= parent->count)
        screen->cursor = parent->count ? parent->count - 1 : 0;
    return parent;
}

static void screen_draw(struct screen *screen)
{
    const struct row *parent = screen_settle(screen);
    const struct row *opened = screen->shows_phases ? parent->parent : parent;

    erase();
    if (screen->shows_help) {
        for (int y = 0; y < (int)COUNT_OF(help_page); y++)
            put_text(y, A_NORMAL, help_page[y]);
    } else {
        if (LINES >= LINES_FOR_FRAME)
            draw_title(screen, opened);
        if (LINES >= LINES_FOR_SUMMARY)
            draw_summary(opened);
        draw_table(screen, parent);
        if (LINES >= LINES_FOR_FRAME || screen->feed->failure.size)
            draw_last_line(screen, parent);
    }
    refresh();
}

/* The signals are blocked, so that ncurses's own handlers of them never run. */
static int open_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGWINCH, SIGCONT};
    sigset_t set;

    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(&set, numbers[i]);
    sigprocmask(SIG_BLOCK, &set, NULL);
    return signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
}

/* Waits for a key, a signal or the next sample's time. False when it is time to end. */
static bool take_event(struct screen *screen, int signals, int keys)
{
    struct pollfd sources[] = {{keys, .events = POLLIN}, {signals, .events = POLLIN}};
    uint64_t now = clock_steady_ns();
    uint64_t left = screen->due_ns > now ? screen->due_ns - now : 0;
    const struct timespec wait = clock_timespec(left);
    struct signalfd_siginfo signal;

    if (ppoll(sources, COUNT_OF(sources), &wait, NULL) <= 0)
        return true;

    /* A terminal that is gone stays readable for ever, and SIGHUP doesn't always come. */
    if ((sources[0].revents & ~POLLIN) || (sources[0].revents && !screen_take_keys(screen)))
        return false;

    if (read(signals, &signal, sizeof signal) > 0) {
        if (signal.ssi_signo != SIGWINCH && signal.ssi_signo != SIGCONT)
            return false;
        screen_resize();
    }
    screen_draw(screen);
    return true;
}

int top_watch(struct feed *feed, const struct top_wishes *wishes)
{
    struct screen screen = {.feed = feed, .order = wishes->order, .path = {wishes->view % VIEWS}};
    int keys = isatty(STDIN_FILENO) ? STDIN_FILENO : -1;
    int signals = open_signals();

    if (signals < 0)
        return command_error("can't watch for signals: %s", strerror(errno));
    if (!screen_open())
        return command_error("can't draw on a terminal with TERM=%s (--once prints plain text)",
                             getenv("TERM") ? getenv("TERM") : "");

    /* The interval starts when a sample is done, so slow ones never pile up. */
    screen_draw(&screen);
    while (take_event(&screen, signals, keys)) {
        if (clock_steady_ns() >= screen.due_ns && feed->sample()) {
            screen_draw(&screen);
            screen.due_ns = clock_steady_ns() + wishes->interval_ns;
        }
    }
    return EXIT_SUCCESS;
}
