#include "base/warn.h"
#include "cli/flags.h"
#include "cli/output.h"
#include "cli/parse/parts.h"

#include <stdlib.h>

#define TRACE_STARS "# ***************************************************"

static const char columns[] =
    "\n# Each row is one counter of one file, with these columns between tabs:\n"
    "#   the layer that counted; the rank of the process (-1 for all ranks together);\n"
    "#   the hash of the file's name; the counter; its value (-1 if it was not measured);\n"
    "#   the file's name; its mount point; the type of that file system.\n";

static bool is_wanted(const struct parsing *parsing, unsigned id)
{
    if (!log_has_module(&parsing->log, id) && !log_module_is_partial(&parsing->log, id))
        return false;
    if (module_is_trace(&modules[id]))
        return parsing->parts & (PARSE_DXT | PARSE_TRACE_EVENTS);
    if (parsing->parts & PARSE_CSV)
        return modules[id].cls;
    return parsing->parts & PARSE_BASE || (parsing->parts & PARSE_SUMS && accumulator_supports(id));
}

static void print_records(struct parsing *parsing, unsigned id)
{
    struct log_reader *log = &parsing->log;
    bool wants_rows = parsing->parts & PARSE_BASE;
    struct accumulator *sums = NULL;
    struct rows rows = {.parsing = parsing};
    struct record record;

    if (parsing->parts & PARSE_SUMS && accumulator_supports(id)) {
        sums = accumulator_create(&modules[id], log->job.ranks, parsing->parts & PARSE_FILE);
        if (!sums)
            log_fail(log, "no memory to add up its records");
    }
    if (wants_rows)
        rows_start(&rows, parsing, &modules[id]);

    log_start_module(log, id);
    while (output_drain(&parsing->text, stdout) && log_next_record(log, &record)) {
        if (wants_rows)
            rows_print(&rows, &record);
        if (sums && !accumulator_inject(sums, &record))
            log_fail(log, "no memory to add up its records");
    }

    if (sums && !log_failed(log))
        parse_print_sums(parsing, sums);
    accumulator_destroy(sums);
    rows_end(&rows);
}

static void print_module(struct parsing *parsing, unsigned id)
{
    struct buffer *text = &parsing->text;
    const char *name = modules[id].name;
    bool is_trace = module_is_trace(&modules[id]);
    const char *stars = is_trace ? TRACE_STARS : TRACE_STARS "****";

    buffer_format(text, "\n%s\n# %s module data\n%s\n", stars, name, stars);
    if (log_module_is_partial(&parsing->log, id))
        buffer_format(text, "\n# *WARNING*: The %s module contains incomplete data!\n", name);
    if (!log_has_module(&parsing->log, id))
        return;

    if (!log_can_decode_module(&parsing->log, id))
        buffer_add_text(text, "# skipped: this release does not read these records\n");
    else if (is_trace)
        parse_print_trace(parsing, id);
    else
        print_records(parsing, id);
}

/* A damaged module doesn't keep the others from being printed. The first failure is reported. */
static void print_modules(struct parsing *parsing)
{
    struct log_reader *log = &parsing->log;
    char first[LOG_PROBLEM_ROOM] = "";

    for (unsigned id = 0; id < MODULE_IDS; id++) {
        if (is_wanted(parsing, id))
            print_module(parsing, id);
        if (!first[0])
            memcpy(first, log->problem, sizeof first);
        log_forget_failure(log);
    }
    if (first[0])
        log_fail(log, "%s", first);
}

static void print_absences(struct parsing *parsing)
{
    const struct log_reader *log = &parsing->log;
    bool has_modules = log->header.partial != 0;

    for (unsigned id = 0; id < LOG_SLOTS; id++)
        has_modules |= log_has_module(log, id);

    if (parsing->parts & ~PARSE_DXT && !has_modules)
        buffer_add_text(&parsing->text, "\n# no module data available.\n");
    if (parsing->parts & PARSE_DXT && !is_wanted(parsing, MODULE_DXT_POSIX) &&
        !is_wanted(parsing, MODULE_DXT_MPIIO))
        buffer_add_text(&parsing->text, "\n# no DXT module data available for this Darshan log.\n");
}

static void print_log(struct parsing *parsing)
{
    if (parsing->parts == PARSE_CSV) {
        parse_print_csv(parsing);
        return;
    }
    if (parsing->parts != PARSE_TRACE_EVENTS)
        parse_print_job(&parsing->text, &parsing->log);

    /* Sums need no names, which can be most of a large log's cost. */
    if (parsing->parts & ~PARSE_SUMS && log_read_names(&parsing->log))
        parse_read_mounts(parsing);
    if (log_failed(&parsing->log))
        return;

    if (parsing->parts == PARSE_TRACE_EVENTS) {
        parse_print_trace_events(parsing);
        return;
    }

    if (parsing->parts & PARSE_BASE)
        buffer_add_text(&parsing->text, columns);
    print_modules(parsing);
    if (parsing->parts & PARSE_BASE)
        parse_print_extras(parsing);
    print_absences(parsing);
}

static void warn_of_gaps(const struct parsing *parsing)
{
    const struct log_reader *log = &parsing->log;

    fflush(stdout);
    for (unsigned id = 0; id < MODULE_IDS; id++) {
        if (!is_wanted(parsing, id))
            continue;

        if (log_module_is_partial(log, id) && !parsing->show_incomplete)
            WARN(parsing->path, ": the ", modules[id].name,
                 " module dropped records, so its counts are incomplete");
        if (modules[id].newest && log_has_module(log, id) && !log_can_decode_module(log, id))
            WARN(parsing->path, ": skipped the ", modules[id].name,
                 " module, whose version this release does not know");
    }
}

static int parse_log(struct parsing *parsing)
{
    bool is_open = log_open_job(&parsing->log, parsing->path);

    if (is_open)
        print_log(parsing);
    if (is_open && !log_failed(&parsing->log))
        log_has_all_modules(&parsing->log);

    int status = output_finish(&parsing->text, stdout);

    if (is_open)
        warn_of_gaps(parsing);
    if (log_failed(&parsing->log))
        status = command_error("%s: %s", parsing->path, parsing->log.problem);

    mounts_free(&parsing->mounts);
    log_close(&parsing->log);
    return status;
}

/* What one flag asks for. */
struct request {
    struct parsing *parsing;
    unsigned parts;
    bool show_incomplete;
};

static void take_request(const struct flag *flag, const char *text)
{
    const struct request *request = flag->field;

    (void)text;
    request->parsing->parts |= request->parts;
    request->parsing->show_incomplete |= request->show_incomplete;
}

#define ASKS(...)                            \
    0, NULL, take_request, &(struct request) \
    {                                        \
        &parsing, .parts = __VA_ARGS__       \
    }

int parse_command(int argc, char **argv)
{
    struct parsing parsing = {0};
    const struct flag flags[] = {
        {"base", ASKS(PARSE_BASE), "a row for each counter of each record (the default)"},
        {"total", ASKS(PARSE_TOTAL), "each counter over all of a module's records"},
        {"file", ASKS(PARSE_FILE), "how many files were read, written and shared"},
        {"perf", ASKS(PARSE_PERF), "the slowest rank's time, and the rate that follows from it"},
        {"show-incomplete", ASKS(0, true), "no warning on stderr of modules that dropped records"},
        {"all", ASKS(PARSE_BASE | PARSE_SUMS, true), "all of the above"},
        {"dxt", ASKS(PARSE_DXT), "a row for each traced call, as darshan-dxt-parser prints it"},
        {"csv", ASKS(PARSE_CSV), "nothing but a table with a row for each record"},
        {"trace-events", ASKS(PARSE_TRACE_EVENTS),
         "nothing but the traced calls and phases, as JSON that Perfetto opens"},
        {0},
    };
    const struct syntax syntax = {
        .name = "parse",
        .usage = "[FLAG...] LOG",
        .about = "Prints the counters of a log of iotree's or Darshan's, in the format of "
                 "darshan-parser.",
        .flags = flags,
        .operand = "LOG",
    };
    char **operands = flags_read(&syntax, argc, argv);

    if (!operands[0] || operands[1])
        command_refuse("parse takes one log");
    if (parsing.parts & PARSE_CSV && parsing.parts != PARSE_CSV)
        command_refuse("--csv can't be combined with other output");
    if (parsing.parts & PARSE_TRACE_EVENTS && parsing.parts != PARSE_TRACE_EVENTS)
        command_refuse("--trace-events can't be combined with other output");

    parsing.path = *operands;
    parsing.parts = parsing.parts ? parsing.parts : PARSE_BASE;
    return parse_log(&parsing);
}
