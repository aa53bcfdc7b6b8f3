#include "cli/command.h"
#include "cli/output.h"
#include "cli/top/cells.h"
#include "cli/top/modes.h"
#include "cli/top/table.h"

#include <ev.h>
#include <limits.h>
#include <stdlib.h>

enum { MOST_FILES = 5, MOST_FINISHED = 5, NUMBER_WIDTH = 9, STATE_WIDTH = 8 };

static void add_words(struct buffer *out, const char *words)
{
    buffer_add_char(out, ' ');
    cells_add_text(out, words, INT_MAX, CUT_END);
}

static void add_titles(struct buffer *out)
{
    for (enum column column = COLUMN_READ_RATE; column <= COLUMN_WRITTEN; column++)
        output_format(out, "%*s ", NUMBER_WIDTH, table_title(column, LEVEL_JOB));
    output_format(out, " %-*s JOB, PROCESS OR FILE\n", STATE_WIDTH, "STATE");
}

static void add_line(struct buffer *out, const struct row *row)
{
    static struct buffer scratch;
    bool is_file = row->level == LEVEL_FILE;

    for (enum column column = COLUMN_READ_RATE; column <= COLUMN_WRITTEN; column++)
        output_format(out, "%*s ", NUMBER_WIDTH, table_cell(&scratch, row, column));
    output_format(out, " %-*s", STATE_WIDTH,
                  is_file ? "" : table_cell(&scratch, row, COLUMN_STATE));
    cells_add_spaces(out, 2 * (int)(row->level - LEVEL_JOB));

    if (row->level == LEVEL_JOB)
        buffer_add_text(out, " job");
    else if (row->rank != NO_RANK)
        output_format(out, " rank %s", table_cell(&scratch, row, COLUMN_ID));

    add_words(out, row->id);
    if (row->level == LEVEL_JOB)
        output_format(out, " (%zu of %zu running)", row->running, row->count);
    add_words(out, row->name);
    buffer_add_char(out, '\n');
}

static void add_children(struct buffer *out, struct row *parent, struct order order)
{
    size_t finished = 0;

    order_children(parent, order);
    for (size_t i = 0; i < parent->count; i++) {
        struct row *row = parent->children[i];

        if (row->level == LEVEL_FILE && i == MOST_FILES)
            break;
        if (row->level == LEVEL_PROCESS && row->state == ROW_FINISHED && ++finished > MOST_FINISHED)
            continue;

        add_line(out, row);
        add_children(out, row, order);
    }

    if (finished > MOST_FINISHED)
        output_format(out, "%*s and %zu more that finished\n",
                      (COLUMN_HISTORY - COLUMN_READ_RATE) * (NUMBER_WIDTH + 1) + STATE_WIDTH + 3,
                      "", finished - MOST_FINISHED);
}

static void on_sample(struct feed *feed)
{
    if (feed->failure.size || feed->model->sample > 1 || !feed->model->all.count)
        ev_break(EV_DEFAULT, EVBREAK_ALL);
    else
        ev_timer_again(EV_DEFAULT, feed->context);
}

static void on_timer(struct ev_loop *loop, ev_timer *timer, int events)
{
    struct feed *feed = timer->data;

    (void)events;
    ev_timer_stop(loop, timer);
    feed->sample(feed);
}

int top_print_once(struct feed *feed, const struct top_options *options)
{
    static ev_timer timer;
    struct buffer text = {0};

    feed->model->wants_all_files = true;
    feed->on_sample = on_sample;
    feed->context = &timer;

    ev_timer_init(&timer, on_timer, 0, options->interval);
    timer.data = feed;
    ev_timer_start(EV_DEFAULT, &timer);
    ev_run(EV_DEFAULT, 0);

    if (feed->failure.size)
        return command_error("%s", buffer_text(&feed->failure));
    if (feed_caveat(feed))
        command_error("%s", feed_caveat(feed));

    if (feed->model->all.count)
        add_titles(&text);
    else
        output_format(&text, "%s\n", feed->when_empty);
    add_children(&text, &feed->model->all, options->order);
    return output_finish(&text, stdout);
}
