#include "cli/top/columns.h"

#include "base/affix.h"
#include "base/clock.h"
#include "base/human.h"
#include "cli/output.h"

#include <stdlib.h>

enum { LEAST_NAME_WIDTH = 16, MOST_TEXT_WIDTH = 28 };

/* The kinds of table, as bits. */
enum { JOBS = 1, PROCESSES = 2, FILES = 4, PHASES = 8, GROUPS = 16, SHARES = 32 };
enum { SUMS = JOBS | PROCESSES | GROUPS | SHARES, ALL_TABLES = SUMS | FILES | PHASES };

static const struct {
    const char *title; /* unless `other_titles` has one */
    unsigned tables;   /* that have it */
    const char *word;  /* the word and the key that sort by it */
    char key;
    int width; /* of numbers, which are set to the right; 0 follows the text */
    enum amount amount;
} columns[COLUMNS] = {
    [COLUMN_ID] = {"JOB", JOBS | PROCESSES | FILES | SHARES, "id", 'i', .width = 0},
    [COLUMN_PLACE] = {"PROCS", SUMS, .width = 0},
    [COLUMN_STATE] = {"STATE", SUMS | PHASES, "state", 's', .width = 0},
    [COLUMN_PHASE] = {"PHASE", JOBS | PROCESSES, .width = 0},
    [COLUMN_TIMES] = {"COUNT", PHASES, .width = 5},
    [COLUMN_TIME] = {"TIME", PHASES, .width = 8},
    [COLUMN_READ_RATE] = {"READ/s", SUMS | FILES, "read", 'r', 8, BYTES_READ},
    [COLUMN_WRITE_RATE] = {"WRITE/s", SUMS | FILES, "write", 'w', 8, BYTES_WRITTEN},
    [COLUMN_CALL_RATE] = {"CALLS/s", SUMS | FILES, "calls", 'c', 7, CALLS},
    [COLUMN_METADATA_RATE] = {"META/s", SUMS, "metadata", 'M', 6, METADATA_CALLS},
    [COLUMN_STALL] = {"STALL", SUMS, "stall", 'S', 5, STALL_NS},
    [COLUMN_READ] = {"READ", ALL_TABLES, "total-read", 'R', 8, BYTES_READ},
    [COLUMN_WRITTEN] = {"WRITTEN", ALL_TABLES, "total-written", 'W', 8, BYTES_WRITTEN},
    [COLUMN_USER] = {"USER", JOBS | SHARES, .width = 0},
    [COLUMN_HISTORY] = {"HISTORY", SUMS | FILES, "bytes", 'b', .width = 10},
    [COLUMN_NAME] = {"COMMAND", ALL_TABLES, "name", 'n', .width = 0},
};

static const char *const other_titles[LEVELS][COLUMNS] = {
    [LEVEL_PROCESS] = {[COLUMN_ID] = "RANK", [COLUMN_PLACE] = "HOST:PID"},
    [LEVEL_FILE] = {[COLUMN_ID] = "LAYER", [COLUMN_NAME] = "FILE"},
    [LEVEL_PHASE] = {[COLUMN_NAME] = "PHASE"},
    [LEVEL_GROUP] = {[COLUMN_PLACE] = "JOBS"},
};

/* The order in which a narrowing terminal gives them up. */
static const enum column spared[] = {
    COLUMN_STALL, COLUMN_CALL_RATE, COLUMN_READ,      COLUMN_HISTORY,       COLUMN_WRITTEN,
    COLUMN_PLACE, COLUMN_STATE,     COLUMN_PHASE,     COLUMN_METADATA_RATE, COLUMN_USER,
    COLUMN_TIMES, COLUMN_ID,        COLUMN_READ_RATE, COLUMN_WRITE_RATE,
};

enum column order_of_key(int key)
{
    enum column column = 0;

    while (column < COLUMNS && !(columns[column].word && columns[column].key == key))
        column++;
    return column;
}

enum column order_of_word(const char *word)
{
    enum column column = 0;

    while (column < COLUMNS && !(columns[column].word && strcmp(columns[column].word, word) == 0))
        column++;
    return column;
}

const char *order_word(enum column column)
{
    return columns[column].word;
}

/* As unsigned numbers, ranks come before processes that have none. */
static int by_id(const struct row *a, const struct row *b)
{
    if (a->level == LEVEL_GROUP)
        return strverscmp(a->name, b->name);
    return a->rank != b->rank ? COMPARE((uint64_t)a->rank, (uint64_t)b->rank)
                              : strverscmp(a->id, b->id);
}

static int by_column(const struct row *a, const struct row *b, enum column column)
{
    enum amount amount = columns[column].amount;

    switch (column) {
    case COLUMN_STATE:
        return COMPARE(a->state, b->state);
    case COLUMN_READ_RATE ... COLUMN_STALL:
        return COMPARE(b->rates[amount], a->rates[amount]);
    case COLUMN_READ ... COLUMN_WRITTEN:
        return COMPARE(b->reading.totals[amount], a->reading.totals[amount]);
    case COLUMN_HISTORY:
        return COMPARE(b->rates[BYTES_READ] + b->rates[BYTES_WRITTEN],
                       a->rates[BYTES_READ] + a->rates[BYTES_WRITTEN]);
    case COLUMN_NAME:
        return strverscmp(a->name, b->name);
    default:
        return by_id(a, b);
    }
}

static uint64_t bytes_moved(const struct row *row)
{
    return row->reading.totals[BYTES_READ] + row->reading.totals[BYTES_WRITTEN];
}

static uint64_t metadata_calls(const struct row *row)
{
    return row->reading.totals[METADATA_CALLS];
}

/* Ties are broken all the way, so that idle rows keep their places. */
static int compare_rows(const void *left, const void *right, void *context)
{
    const struct row *a = *(struct row *const *)left;
    const struct row *b = *(struct row *const *)right;
    const struct order *order = context;
    int result = by_column(a, b, order->column);

    if (result)
        return order->is_reversed == (result < 0) ? 1 : -1;
    if (a->level == LEVEL_PHASE)
        return a->ns != b->ns ? COMPARE(b->ns, a->ns) : strverscmp(a->name, b->name);
    if (a->state != b->state)
        return COMPARE(a->state, b->state);
    if (a->level >= LEVEL_GROUP && a->rates[METADATA_CALLS] != b->rates[METADATA_CALLS])
        return COMPARE(b->rates[METADATA_CALLS], a->rates[METADATA_CALLS]);
    if (a->level >= LEVEL_GROUP && metadata_calls(a) != metadata_calls(b))
        return COMPARE(metadata_calls(b), metadata_calls(a));
    if (a->level == LEVEL_FILE && bytes_moved(a) != bytes_moved(b))
        return COMPARE(bytes_moved(b), bytes_moved(a));

    result = by_id(a, b);
    return result ? result : COMPARE(a->key, b->key);
}

void order_children(struct row *parent, struct order order)
{
    if (parent->count)
        qsort_r(parent->children, parent->count, sizeof(struct row *), compare_rows, &order);
}

const char *column_title(enum column column, const struct row *parent)
{
    static const unsigned tables[LEVELS] = {
        [LEVEL_JOB] = JOBS,     [LEVEL_PROCESS] = PROCESSES, [LEVEL_FILE] = FILES,
        [LEVEL_PHASE] = PHASES, [LEVEL_GROUP] = GROUPS,      [LEVEL_SHARE] = SHARES};
    static const char *const groups[VIEWS] = {NULL, "USER", "MOUNT", "APPLICATION", "ARRAY"};
    enum level level = parent->level + 1;
    uint64_t view = level == LEVEL_SHARE ? parent->parent->key : parent->key;

    /* The observer doesn't tell on which mount a job stalls. */
    if (!(columns[column].tables & tables[level]) ||
        (column == COLUMN_STALL && view == VIEW_MOUNTS))
        return NULL;
    if (level == LEVEL_GROUP && column == COLUMN_NAME)
        return groups[view];
    return other_titles[level][column] ? other_titles[level][column] : columns[column].title;
}

/* A rate under one a second is still told from none. */
static struct human rate_text(double rate, struct human (*spell)(uint64_t))
{
    uint64_t rounded = rate < 0x1p63 ? (uint64_t)(rate + 0.5) : UINT64_MAX;

    if (rounded == 0)
        return rate > 0 ? (struct human){"<1"} : (struct human){"-"};
    return spell(rounded);
}

static struct human percent_text(uint64_t percent)
{
    struct human text;

    snprintf(text.text, sizeof text.text, "%.8s%%", human_count(percent).text);
    return text;
}

bool hotspot_add_words(struct buffer *out, const struct model *model)
{
    const struct hotspot *spot = &model->hotspot;

    if (spot->user)
        buffer_format(out, "Most metadata calls: %s on %s, %s/s", spot->user, spot->mount,
                      rate_text(spot->rate, human_count).text);
    return spot->user != NULL;
}

static struct human number_in(const struct row *row, enum column column)
{
    enum amount amount = columns[column].amount;

    if (column == COLUMN_TIMES)
        return human_count(row->times);
    if (column == COLUMN_TIME)
        return human_ns(row->ns);
    if (column >= COLUMN_READ)
        return human_bytes(row->reading.totals[amount]);
    if (column == COLUMN_STALL)
        return rate_text(100 * row->rates[amount] / NS_PER_SECOND, percent_text);
    return rate_text(row->rates[amount], amount >= CALLS ? human_count : human_bytes);
}

const char *column_cell(const struct row *row, enum column column)
{
    static struct buffer texts[COLUMNS];
    struct buffer *text = &texts[column];
    const struct row *whole = row_whole(row);
    bool is_process = row->level == LEVEL_PROCESS;

    if (column == COLUMN_STATE && row->level == LEVEL_PHASE)
        return row->state == ROW_RUNNING ? "open" : "";
    if (column == COLUMN_STATE)
        return row_state_words[row->state];
    if (column == COLUMN_USER)
        return row_label(row, LABEL_USER);
    if (column == COLUMN_PHASE)
        return row->phase;
    if (column == (is_process ? COLUMN_PLACE : COLUMN_ID))
        return row->id;

    text->size = 0;
    if (column == COLUMN_PLACE)
        buffer_format(text, "%zu/%zu", whole->running, whole->count);
    else if (column != COLUMN_ID)
        buffer_add_text(text, number_in(row, column).text);
    else if (row->rank == NO_RANK)
        buffer_add_char(text, '-');
    else
        buffer_add_signed(text, row->rank);
    return buffer_text(text);
}

/* By the job's phases, so that the column doesn't come and go between two of them. */
static bool has_phases(const struct row *parent)
{
    if (parent->level == LEVEL_JOB)
        return parent->phases && parent->phases->count;

    for (size_t i = 0; parent->level == LEVEL_ALL && i < parent->count; i++)
        if (has_phases(parent->children[i]))
            return true;
    return false;
}

static int width_of(const struct row *parent, enum column column)
{
    const char *title = column_title(column, parent);

    if (column == COLUMN_PHASE && !has_phases(parent))
        return 0;
    if (!title || columns[column].width)
        return title ? columns[column].width : 0;

    size_t widest = strlen(title);

    for (size_t i = 0; i < parent->count; i++) {
        size_t length = strlen(column_cell(parent->children[i], column));

        widest = MAX(widest, length);
    }
    return (int)MIN(widest, MOST_TEXT_WIDTH);
}

struct layout layout_fit(const struct row *parent, int width, enum column sorted)
{
    struct layout layout = {.parent = parent};

    for (enum column column = 0; column < COLUMN_NAME; column++) {
        layout.widths[column] = width_of(parent, column);
        width -= layout.widths[column] ? layout.widths[column] + 1 : 0;
    }

    for (size_t i = 0; i < COUNT_OF(spared) && width < LEAST_NAME_WIDTH; i++) {
        int *spare = &layout.widths[spared[i]];

        if (*spare && (spared[i] != sorted || sorted == COLUMN_HISTORY)) {
            width += *spare + 1;
            *spare = 0;
        }
    }

    layout.widths[COLUMN_NAME] = MAX(width, 0);
    return layout;
}

static void add_cell(struct buffer *out, const char *text, enum column column, int width)
{
    if (columns[column].width) {
        buffer_format(out, "%*s ", width, text);
    } else {
        int taken = cells_add_text(out, text, width, column == COLUMN_PHASE ? CUT_START : CUT_END);

        output_repeat(out, ' ', column == COLUMN_NAME ? 0 : (size_t)(width - taken + 1));
    }
}

int layout_add_titles(struct buffer *out, const struct layout *layout, enum column sorted)
{
    size_t start = out->size;
    int sorted_at = -1;

    for (enum column column = 0; column < COLUMNS; column++) {
        const char *title = column_title(column, layout->parent);
        int width = layout->widths[column];

        if (!width)
            continue;
        if (column == sorted)
            sorted_at =
                (int)(out->size - start) + (columns[column].width ? width - (int)strlen(title) : 0);
        add_cell(out, title, column, width);
    }
    return sorted_at;
}

/* The program's folder would push its name and its arguments off the screen. */
static const char *short_command(const char *command)
{
    return command[0] == '/' ? command_program(command) : command;
}

void layout_add_row(struct buffer *out, const struct layout *layout, const struct row *row)
{
    for (enum column column = 0; column < COLUMN_HISTORY; column++)
        if (layout->widths[column])
            add_cell(out, column_cell(row, column), column, layout->widths[column]);

    if (layout->widths[COLUMN_HISTORY]) {
        cells_add_history(out, row, BYTES_READ, BYTES_WRITTEN, layout->widths[COLUMN_HISTORY]);
        buffer_add_char(out, ' ');
    }

    if (row->level >= LEVEL_FILE && row->level != LEVEL_SHARE)
        cells_add_text(out, row->name, layout->widths[COLUMN_NAME], CUT_START);
    else
        cells_add_text(out, short_command(row->name), layout->widths[COLUMN_NAME], CUT_END);
}
