#include "cli/command.h"
#include "cli/top/modes.h"
#include "cli/top/screen.h"

#include <ev.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

struct watch {
    struct screen screen;
    ev_timer timer; /* it stands still while a sample is taken, so slow ones never pile up */
};

static void take_sample(struct watch *watch)
{
    ev_timer_stop(EV_DEFAULT, &watch->timer);
    screen_settle(&watch->screen);
    watch->screen.feed->sample(watch->screen.feed);
}

static void on_sample(struct feed *feed)
{
    struct watch *watch = feed->context;

    screen_draw(&watch->screen);
    ev_now_update(EV_DEFAULT);
    ev_timer_again(EV_DEFAULT, &watch->timer);
}

static void on_timer(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)events;
    take_sample(timer->data);
}

/* A terminal that is gone stays readable for ever, and SIGHUP doesn't always come. */
static bool has_hung_up(void)
{
    struct pollfd terminal = {.fd = STDIN_FILENO};

    return poll(&terminal, 1, 0) > 0;
}

static void on_keys(struct ev_loop *loop, ev_io *keys, int events)
{
    struct watch *watch = keys->data;
    enum key_outcome outcome = screen_take_keys(&watch->screen);

    (void)events;
    if (outcome == KEY_QUITS || has_hung_up())
        ev_break(loop, EVBREAK_ALL);
    else if (outcome == KEY_WANTS_SAMPLE && ev_is_active(&watch->timer))
        take_sample(watch);
    else
        screen_draw(&watch->screen);
}

static void on_signal(struct ev_loop *loop, ev_signal *signal, int events)
{
    struct watch *watch = signal->data;

    (void)events;
    if (signal->signum != SIGWINCH && signal->signum != SIGCONT) {
        ev_break(loop, EVBREAK_ALL);
        return;
    }

    screen_resize();
    screen_draw(&watch->screen);
}

int top_watch(struct feed *feed, const struct top_options *options)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGWINCH, SIGCONT};
    static ev_signal signals[COUNT_OF(numbers)];
    static ev_io keys;
    static struct watch watch;

    /* First, since ncurses takes the signals that have no handler. */
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        ev_signal_init(&signals[i], on_signal, numbers[i]);
        signals[i].data = &watch;
        ev_signal_start(EV_DEFAULT, &signals[i]);
    }

    if (!screen_open())
        return command_error("can't draw on a terminal with TERM=%s (--once prints plain text)",
                             getenv("TERM") ? getenv("TERM") : "");

    watch.screen = (struct screen){.feed = feed, .order = options->order};
    feed->on_sample = on_sample;
    feed->context = &watch;

    ev_timer_init(&watch.timer, on_timer, 0, options->interval);
    ev_io_init(&keys, on_keys, STDIN_FILENO, EV_READ);
    watch.timer.data = keys.data = &watch;
    ev_timer_start(EV_DEFAULT, &watch.timer);
    if (isatty(STDIN_FILENO))
        ev_io_start(EV_DEFAULT, &keys);

    screen_draw(&watch.screen);
    ev_run(EV_DEFAULT, 0);
    return EXIT_SUCCESS;
}
