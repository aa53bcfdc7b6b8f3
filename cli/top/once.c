/* Prints the model as plain text, with a table for each view. */
#include "base/clock.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/table.h"
#include "cli/top/top.h"
#include "stats/schema/live.h"

enum { MOST_FILES = 5, MOST_SHARES = 5, MOST_FINISHED = 5, MOST_PHASE_LINES = 20 };

static void add_line(struct libscols_table *table, const struct row *row)
{
    static struct buffer who;

    who.size = 0;
    output_repeat(&who, ' ', 2 * (size_t)(row->level - LEVEL_JOB));
    if (row->level == LEVEL_JOB)
        buffer_add_text(&who, "job ");
    else if (row->rank != NO_RANK)
        buffer_format(&who, "rank %s ", column_cell(row, COLUMN_ID));

    buffer_add_text(&who, row->id);
    if (row->level == LEVEL_JOB)
        buffer_format(&who, " (%zu of %zu running)", row->running, row->count);
    if (*row->phase)
        BUFFER_JOIN(&who, " [", row->phase, "]");
    if (row->level == LEVEL_JOB && *row_label(row, LABEL_USER))
        BUFFER_JOIN(&who, " by ", row_label(row, LABEL_USER), ":");

    TABLE_ADD(table, column_cell(row, COLUMN_READ_RATE), column_cell(row, COLUMN_WRITE_RATE),
              column_cell(row, COLUMN_CALL_RATE), column_cell(row, COLUMN_READ),
              column_cell(row, COLUMN_WRITTEN),
              row->level == LEVEL_FILE ? "" : column_cell(row, COLUMN_STATE),
              cells_drawable(BUFFER_JOIN(&who, " ", row->name)));
}

static void add_phases(struct libscols_table *table, struct row *phases, struct order order)
{
    static struct buffer what;

    order_children(phases, order);
    for (size_t i = 0; i < phases->count && i < MOST_PHASE_LINES; i++) {
        const struct row *row = phases->children[i];

        what.size = 0;
        buffer_format(&what, "  phase %s: %s time%s, %s", cells_drawable(row->name),
                      column_cell(row, COLUMN_TIMES), human_plural(row->times, "s"),
                      column_cell(row, COLUMN_TIME));
        TABLE_ADD(table, "", "", "", column_cell(row, COLUMN_READ),
                  column_cell(row, COLUMN_WRITTEN), column_cell(row, COLUMN_STATE),
                  buffer_text(&what));
    }

    if (phases->count > MOST_PHASE_LINES) {
        what.size = 0;
        buffer_format(&what, "  and %zu more phases", phases->count - MOST_PHASE_LINES);
        TABLE_ADD(table, "", "", "", "", "", "", buffer_text(&what));
    }
}

static void add_children(struct libscols_table *table, struct row *parent, struct order order)
{
    size_t finished = 0;

    order_children(parent, order);
    for (size_t i = 0; i < parent->count; i++) {
        struct row *row = parent->children[i];

        if (row->level == LEVEL_FILE && i == MOST_FILES)
            break;
        if (row->level == LEVEL_PROCESS && row->state == ROW_FINISHED && ++finished > MOST_FINISHED)
            continue;

        add_line(table, row);
        if (row->phases)
            add_phases(table, row->phases, order);
        add_children(table, row, order);
    }

    if (finished > MOST_FINISHED) {
        char rest[64];

        snprintf(rest, sizeof rest, "  and %zu more that finished", finished - MOST_FINISHED);
        TABLE_ADD(table, "", "", "", "", "", "", rest);
    }
}

static void print_jobs(struct buffer *text, struct model *model, struct order order)
{
    struct libscols_table *table = TABLE_CREATE(">READ/s", ">WRITE/s", ">CALLS/s", ">READ",
                                                ">WRITTEN", "STATE", "JOB, PROCESS OR FILE");

    add_children(table, &model->all, order);
    table_print(text, table, SIZE_MAX);
}

static void add_sum(struct libscols_table *table, const struct row *row, const char *words)
{
    TABLE_ADD(table, column_cell(row, COLUMN_READ_RATE), column_cell(row, COLUMN_WRITE_RATE),
              column_cell(row, COLUMN_CALL_RATE), column_cell(row, COLUMN_METADATA_RATE),
              human_count(row->reading.totals[METADATA_CALLS]).text, column_cell(row, COLUMN_STALL),
              cells_drawable(words));
}

static void add_group(struct libscols_table *table, struct row *group, struct order order)
{
    static struct buffer words;

    words.size = 0;
    buffer_format(&words, "%s %s (%zu of %zu job%s running)", view_words[group->parent->key],
                  group->name, group->running, group->count, human_plural(group->count, "s"));
    add_sum(table, group, buffer_text(&words));

    order_children(group, order);
    for (size_t i = 0; i < MIN(group->count, MOST_SHARES); i++) {
        const struct row *share = group->children[i];
        const char *user = row_label(share, LABEL_USER);

        words.size = 0;
        add_sum(table, share,
                BUFFER_JOIN(&words, "  in job ", share->id, *user ? " by " : "", user));
    }
}

static void print_groups(struct buffer *text, struct row *view, struct order order)
{
    struct libscols_table *table = TABLE_CREATE(">READ/s", ">WRITE/s", ">CALLS/s", ">META/s",
                                                ">META", ">STALL", column_title(COLUMN_NAME, view));

    order_children(view, order);
    for (size_t i = 0; i < view->count; i++)
        add_group(table, view->children[i], order);

    if (text->size && view->count)
        buffer_add_char(text, '\n');
    table_print(text, table, SIZE_MAX);
}

static void print_hotspot(struct buffer *text, const struct model *model)
{
    struct buffer words = {0};

    if (hotspot_add_words(&words, model))
        BUFFER_JOIN(text, "\n", cells_drawable(buffer_text(&words)), "\n");
    buffer_free(&words);
}

/* The senders of earlier releases name neither users nor mounts. */
static bool knows_users(struct model *model)
{
    const struct row *users = model_find(model, VIEW_USERS);

    return users->count > 1 ||
           (users->count && strcmp(users->children[0]->name, LIVE_UNKNOWN) != 0);
}

static void print_views(struct buffer *text, struct model *model, const struct top_wishes *wishes)
{
    if (wishes->view == VIEWS || wishes->view == VIEW_JOBS)
        print_jobs(text, model, wishes->order);
    else
        print_groups(text, model_find(model, wishes->view), wishes->order);

    if (wishes->view == VIEWS && knows_users(model)) {
        print_groups(text, model_find(model, VIEW_USERS), wishes->order);
        print_groups(text, model_find(model, VIEW_MOUNTS), wishes->order);
        print_hotspot(text, model);
    }
}

/* False if there is nothing to show. */
static bool take_sample(struct feed *feed)
{
    while (!feed->sample())
        continue;
    return !feed->failure.size && feed->model.all.count;
}

int top_print_once(struct feed *feed, const struct top_wishes *wishes)
{
    struct model *model = &feed->model;
    struct buffer text = {0};

    model->wants_all_files = true;
    if (take_sample(feed)) {
        clock_sleep(wishes->interval_ns);
        take_sample(feed);
    }

    if (feed->failure.size)
        return command_error("%s", buffer_text(&feed->failure));
    if (model_caveat(model))
        command_error("%s", model_caveat(model));
    if (!model->all.count)
        buffer_format(&text, "%s\n", feed->when_empty);

    print_views(&text, model, wishes);
    return output_finish(&text, stdout);
}
