/* `iotree jobs`: puts a question to the index of a tree of logs, and prints the groups. */
#include "base/escape.h"
#include "base/listing.h"
#include "cli/jobs/asking.h"
#include "cli/output.h"
#include "cli/table.h"
#include "config/quantity.h"

#include <inttypes.h>
#include <json-c/linkhash.h>
#include <stdlib.h>

enum { USUAL_TABLE_ROWS = 20 };

struct printing {
    struct buffer text;
    struct libscols_table *table;
    uint64_t groups;
};

static void print_json(void *context, json_object *group)
{
    struct printing *printing = context;

    json_print(&printing->text, group);
    buffer_add_char(&printing->text, '\n');
    output_drain(&printing->text, stdout);
}

static void add_csv_heading(struct buffer *text, struct asking *asking)
{
    struct buffer keys = {0};

    index_answer_keys(&asking->index, &asking->question, &keys);
    EACH_STRING (key, &keys)
        BUFFER_JOIN(text, key == keys.bytes ? "" : ",", key);
    buffer_add_text(text, keys.size ? "\n" : "");

    text->failed |= keys.failed;
    buffer_free(&keys);
}

static void add_csv_line(struct buffer *text, json_object *group)
{
    const char *comma = "";

    json_object_object_foreach (group, key, value) {
        (void)key;
        buffer_add_text(text, comma);
        escape_csv(text, value ? json_object_get_string(value) : "");
        comma = ",";
    }
    buffer_add_char(text, '\n');
}

static void print_csv(void *context, json_object *group)
{
    struct printing *printing = context;

    if (group)
        add_csv_line(&printing->text, group);

    printing->text.failed |= json_has_failed();
    json_object_put(group);
    output_drain(&printing->text, stdout);
}

/* Three digits, without an exponent. */
static struct human human_hours(double hours)
{
    struct human shown = {"<0.0001"};
    int places = hours >= 99.95 || hours == 0 ? 0 : hours >= 9.995 ? 1 : hours >= 0.1 ? 2 : 4;

    if (hours >= 0.0001 || hours == 0)
        snprintf(shown.text, sizeof shown.text, "%.*f", places, hours);
    return shown;
}

static void add_to_table(void *context, json_object *group)
{
    struct printing *printing = context;
    uint64_t incomplete = json_get_count(group, "incomplete_logs");
    const struct human figures[] = {
        human_hours(json_get_real(group, "io_rank_hours")),
        human_count(json_get_count(group, "jobs")),
        human_bytes(json_get_count(group, "bytes_read")),
        human_bytes(json_get_count(group, "bytes_written")),
        human_count(json_get_count(group, "metadata_calls")),
        incomplete ? human_count(incomplete) : (struct human){"-"},
    };
    const char *headings[COUNT_OF(figures) + FACETS + 1] = {
        ">I/O rank-hours", ">jobs", ">read", ">written", ">metadata calls", ">incomplete"};
    const char *cells[COUNT_OF(headings)];
    size_t count = 0;

    for (; count < COUNT_OF(figures); count++)
        cells[count] = figures[count].text;

    /* The finding comes first, and a path last, where its length moves no other column. */
    static const enum facet_id order[] = {BY_FINDING, BY_MONTH,     BY_DAY, BY_USER,
                                          BY_ACCOUNT, BY_PARTITION, BY_APP, BY_NAME,
                                          BY_MOUNT,   BY_JOB,       BY_LOG};

    for (size_t i = 0; i < COUNT_OF(order); i++) {
        json_object *value;

        if (json_object_object_get_ex(group, facets[order[i]].name, &value)) {
            headings[count] = facets[order[i]].name;
            cells[count++] = value ? json_object_get_string(value) : "-";
        }
    }

    if (printing->groups++ == 0)
        printing->table = table_create(headings);
    table_add(printing->table, cells);
    printing->text.failed |= json_has_failed();
    json_object_put(group);
}

static void print_answer(struct asking *asking, group_visitor *form, uint64_t most)
{
    struct printing printing = {0};

    if (form == print_csv)
        add_csv_heading(&printing.text, asking);

    uint64_t count = index_answer(&asking->index, &asking->question, most, form, &printing);

    if (printing.groups > 0 && form == add_to_table)
        table_print(&printing.text, printing.table, SIZE_MAX);
    if (count > most && form == add_to_table)
        buffer_format(&printing.text, "and %" PRIu64 " more; --top all shows them\n", count - most);

    if (output_finish(&printing.text, stdout) != EXIT_SUCCESS)
        index_fail(&asking->index, "the answer is not whole");
    if (count == 0 && !index_failed(&asking->index))
        command_error("%s: %s", asking->index.folder, asking_why_none(asking));
}

static const char *facet_names(struct buffer *names)
{
    for (enum facet_id id = 0; id < FACETS; id++)
        BUFFER_JOIN(names, id == 0 ? "" : id + 1 < FACETS ? ", " : " or ", facets[id].name);
    return buffer_text(names);
}

static void take_groups(const struct flag *flag, const char *text)
{
    struct span list = span_of(text);
    struct span item;
    struct buffer names = {0};

    if (span_count_items(list) == 0)
        command_refuse("--by needs a value");

    while (span_take_item(&list, &item)) {
        enum facet_id id = 0;

        while (id < FACETS && !span_is(item, facets[id].name))
            id++;
        if (id == FACETS)
            command_refuse("--by takes %s, not '%.*s'", facet_names(&names), (int)item.length,
                           item.start);
        question_group_by(flag->field, id);
    }
}

static void take_most(const struct flag *flag, const char *text)
{
    uint64_t *most = flag->field;

    if (span_is(span_bare(span_of(text)), "all"))
        *most = UINT64_MAX;
    else if (!quantity_whole(span_bare(span_of(text)), UINT64_MAX, most) || *most == 0)
        command_refuse("--top takes a number from 1, or all, not '%s'", text);
}

int main(int argc, char **argv)
{
    static struct asking asking;
    static struct buffer by_help;
    struct question *question = &asking.question;
    uint64_t most = 0;
    bool is_json = false;
    bool is_csv = false;

    facet_names(&by_help);
    buffer_add_text(&by_help, "; or several, as in user,month. The default is job, which joins a "
                              "job's steps and an array's tasks");

    struct flag flags[4 + ASKING_FLAGS] = {
        {"by", 0, "WHAT", take_groups, question, buffer_text(&by_help)},
        {"top", 0, "COUNT", take_most, &most,
         "print only so many groups, or all; a table has 20 unless it is by month or day"},
        {"json", 0, NULL, flag_switch, &is_json, "one JSON object a group, each on its own line"},
        {"csv", 0, NULL, flag_switch, &is_csv, "the same as a table for spreadsheets"},
    };
    const struct syntax syntax = {
        .name = "jobs",
        .usage = "FOLDER [--by WHAT] [--since DATE] [--json | --csv] [FLAG...]",
        .about = "Tells which jobs, users, applications or mounts cost a site most: adds up the "
                 "logs of iotree and Darshan under a folder, and ranks them by rank-hours in I/O.",
        .flags = flags,
        .notes = "Logs are read once, into an SQLite index. A bad log is named and skipped. A flag "
                 "that chooses logs may be repeated, or be given a list. A date is such as "
                 "2025-03-31, 2025-03, '31 March 2025', yesterday, 'last month' or 30d.",
        .operand = "FILE",
    };

    asking_add_flags(&asking, flags + 4);

    char **operands = flags_read(&syntax, argc, argv);

    if (!*operands || operands[1])
        command_refuse("jobs needs one folder");
    if (is_json && is_csv)
        command_refuse("--json and --csv can't be given together");
    if (question->group_count == 0)
        question_group_by(question, BY_JOB);
    if (most == 0)
        most = is_json || is_csv || question_is_in_time_order(question) ? UINT64_MAX
                                                                        : USUAL_TABLE_ROWS;

    if (asking_begin(&asking, *operands))
        print_answer(&asking, is_json ? print_json : is_csv ? print_csv : add_to_table, most);
    return command_flush(asking_end(&asking));
}
