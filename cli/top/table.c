#include "cli/top/table.h"

#include "cli/human.h"
#include "cli/output.h"
#include "cli/top/cells.h"

enum { LEAST_NAME_WIDTH = 16, MOST_TEXT_WIDTH = 28 };

static const struct {
    const char *titles[3]; /* for jobs, processes and files; a level without one lacks it */
    int width;             /* 0 follows the text */
    bool is_number;
} columns[COLUMNS] = {
    [COLUMN_ID] = {{"JOB", "RANK", "LAYER"}, 0, false},
    [COLUMN_PLACE] = {{"PROCS", "HOST:PID"}, 0, false},
    [COLUMN_STATE] = {{"STATE", "STATE"}, 0, false},
    [COLUMN_READ_RATE] = {{"READ/s", "READ/s", "READ/s"}, 8, true},
    [COLUMN_WRITE_RATE] = {{"WRITE/s", "WRITE/s", "WRITE/s"}, 8, true},
    [COLUMN_CALL_RATE] = {{"CALLS/s", "CALLS/s", "CALLS/s"}, 7, true},
    [COLUMN_READ] = {{"READ", "READ", "READ"}, 8, true},
    [COLUMN_WRITTEN] = {{"WRITTEN", "WRITTEN", "WRITTEN"}, 8, true},
    [COLUMN_HISTORY] = {{"HISTORY", "HISTORY", "HISTORY"}, 10, true},
    [COLUMN_NAME] = {{"COMMAND", "COMMAND", "FILE"}, 0, false},
};

/* The order in which a narrowing terminal gives them up. */
static const enum column spared[] = {
    COLUMN_HISTORY, COLUMN_READ, COLUMN_WRITTEN,   COLUMN_CALL_RATE,  COLUMN_PLACE,
    COLUMN_STATE,   COLUMN_ID,   COLUMN_READ_RATE, COLUMN_WRITE_RATE,
};

const char *table_title(enum column column, enum level level)
{
    return columns[column].titles[level - LEVEL_JOB];
}

/* A rate under one a second is still told from none. */
static struct human rate_as(struct human (*form)(uint64_t), double rate)
{
    if (rate <= 0)
        return (struct human){"-"};
    if (rate < 0.5)
        return (struct human){"<1"};
    return form(rate < 0x1p63 ? (uint64_t)(rate + 0.5) : UINT64_MAX);
}

static struct human number_in(const struct row *row, enum column column)
{
    switch (column) {
    case COLUMN_READ_RATE:
        return rate_as(human_bytes, row->rates[BYTES_READ]);
    case COLUMN_WRITE_RATE:
        return rate_as(human_bytes, row->rates[BYTES_WRITTEN]);
    case COLUMN_CALL_RATE:
        return rate_as(human_count, row->rates[CALLS]);
    case COLUMN_READ:
        return human_bytes(row->reading.totals[BYTES_READ]);
    default:
        return human_bytes(row->reading.totals[BYTES_WRITTEN]);
    }
}

const char *table_cell(struct buffer *scratch, const struct row *row, enum column column)
{
    static const char *const states[] = {"running", "silent", "finished"};
    bool is_process = row->level == LEVEL_PROCESS;

    if (column == COLUMN_STATE)
        return states[row->state];
    if (column == (is_process ? COLUMN_PLACE : COLUMN_ID))
        return row->id;

    scratch->size = 0;
    if (column == COLUMN_PLACE)
        output_format(scratch, "%zu/%zu", row->running, row->count);
    else if (column != COLUMN_ID)
        buffer_add_text(scratch, number_in(row, column).text);
    else if (row->rank == NO_RANK)
        buffer_add_char(scratch, '-');
    else
        buffer_add_signed(scratch, row->rank);
    return buffer_text(scratch);
}

static int width_of(const struct row *parent, enum column column)
{
    static struct buffer scratch;
    const char *title = table_title(column, parent->level + 1);

    if (!title || columns[column].width)
        return title ? columns[column].width : 0;

    size_t widest = strlen(title);

    for (size_t i = 0; i < parent->count; i++) {
        size_t length = strlen(table_cell(&scratch, parent->children[i], column));

        if (length > widest)
            widest = length;
    }
    return widest < MOST_TEXT_WIDTH ? (int)widest : MOST_TEXT_WIDTH;
}

struct table table_fit(const struct row *parent, int width, enum column sorted)
{
    struct table table = {.level = parent->level + 1};

    for (enum column column = 0; column < COLUMN_NAME; column++) {
        table.widths[column] = width_of(parent, column);
        width -= table.widths[column] ? table.widths[column] + 1 : 0;
    }

    for (size_t i = 0; i < COUNT_OF(spared) && width < LEAST_NAME_WIDTH; i++) {
        int *spare = &table.widths[spared[i]];

        if (*spare && (spared[i] != sorted || sorted == COLUMN_HISTORY)) {
            width += *spare + 1;
            *spare = 0;
        }
    }

    table.widths[COLUMN_NAME] = width > 0 ? width : 0;
    return table;
}

static void add_cell(struct buffer *out, const char *text, enum column column, int width)
{
    if (columns[column].is_number) {
        output_format(out, "%*s ", width, text);
    } else {
        int taken = cells_add_text(out, text, width, CUT_END);

        cells_add_spaces(out, column == COLUMN_NAME ? 0 : width - taken + 1);
    }
}

int table_add_titles(struct buffer *out, const struct table *table, enum column sorted)
{
    size_t start = out->size;
    int sorted_at = -1;

    for (enum column column = 0; column < COLUMNS; column++) {
        const char *title = table_title(column, table->level);
        int width = table->widths[column];

        if (!width)
            continue;
        if (column == sorted)
            sorted_at = (int)(out->size - start) +
                        (columns[column].is_number ? width - (int)strlen(title) : 0);
        add_cell(out, title, column, width);
    }
    return sorted_at;
}

/* The program's folder would push its name and its arguments off the screen. */
static const char *short_command(const char *command)
{
    const char *slash = memrchr(command, '/', strcspn(command, " "));

    return slash && command[0] == '/' ? slash + 1 : command;
}

void table_add_row(struct buffer *out, const struct table *table, const struct row *row)
{
    static struct buffer scratch;

    for (enum column column = 0; column < COLUMN_HISTORY; column++)
        if (table->widths[column])
            add_cell(out, table_cell(&scratch, row, column), column, table->widths[column]);

    if (table->widths[COLUMN_HISTORY]) {
        cells_add_history(out, row, BYTES_READ, BYTES_WRITTEN, table->widths[COLUMN_HISTORY]);
        buffer_add_char(out, ' ');
    }

    if (row->level == LEVEL_FILE)
        cells_add_text(out, row->name, table->widths[COLUMN_NAME], CUT_START);
    else
        cells_add_text(out, short_command(row->name), table->widths[COLUMN_NAME], CUT_END);
}
