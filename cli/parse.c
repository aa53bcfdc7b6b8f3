#include "cli/command.h"
#include "cli/output.h"
#include "cli/parse_job.h"
#include "cli/parse_rows.h"

#include <getopt.h>
#include <stdlib.h>

#define STARS "# *******************************************************\n"

static const char help[] =
    "Usage: iotree parse [--base] [--show-incomplete] LOG\n"
    "Prints every counter of a log, one a row, in the format of darshan-parser.\n\n"
    "  --base             the rows of every record (the default)\n"
    "  --show-incomplete  also print modules that Darshan marked as having dropped records\n";

static const char columns[] =
    "\n# Each row is one counter of one file, with these columns between tabs:\n"
    "#   the layer that counted; the rank of the process (-1 for all ranks together);\n"
    "#   the hash of the file's name; the counter; its value (-1 if it was not measured);\n"
    "#   the file's name; its mount point; the type of that file system.\n";

static void print_module(struct buffer *text, struct log_reader *log,
                         const struct mount_table *mounts, unsigned id, bool show_incomplete)
{
    const char *name = modules[id].name;

    output_format(text, "\n" STARS "# %s module data\n" STARS, name);

    if (modules[id].cls && log_module_is_partial(log, id)) {
        if (!show_incomplete) {
            log_fail(log, "the %s module dropped records; --show-incomplete prints the rest", name);
            return;
        }
        output_format(text, "\n# *WARNING*: The %s module contains incomplete data!\n", name);
    }

    if (log_can_read_module(log, id))
        parse_print_rows(text, log, mounts, &modules[id]);
    else if (log_module_is_skipped(log, id))
        buffer_add_text(text, "# skipped: this release does not read these records\n");
}

static void print_log(struct buffer *text, struct log_reader *log, bool show_incomplete)
{
    struct mount_table mounts = {0};
    bool has_modules = false;

    mount_table_read(&mounts, log);
    parse_print_job(text, log);
    buffer_add_text(text, columns);

    for (unsigned id = 0; id < MODULE_IDS && !log_failed(log); id++) {
        if (log_has_module(log, id) || log_module_is_partial(log, id)) {
            print_module(text, log, &mounts, id, show_incomplete);
            has_modules = true;
        }
    }

    mount_table_free(&mounts);
    parse_print_extras(text, log);
    if (!has_modules)
        buffer_add_text(text, "\n# no module data available.\n");
}

static int parse_log(const char *path, bool show_incomplete)
{
    struct log_reader log;
    struct buffer text = {0};

    if (log_open(&log, path))
        print_log(&text, &log, show_incomplete);

    int status = output_finish(&text, stdout);

    if (log_failed(&log))
        status = command_error("%s: %s", path, log.problem);
    log_close(&log);
    return status;
}

int parse_command(int argc, char **argv)
{
    static const struct option options[] = {
        {"base", no_argument, NULL, 'b'},
        {"show-incomplete", no_argument, NULL, 'i'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    bool show_incomplete = false;

    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        switch (option) {
        case 'b':
            break;
        case 'i':
            show_incomplete = true;
            break;
        case 'h':
            fputs(help, stdout);
            return EXIT_SUCCESS;
        default:
            return command_bad_option(argv, option);
        }
    }

    if (argc - optind != 1)
        return command_usage_error(argv[0], "parse takes one log");
    return parse_log(argv[optind], show_incomplete);
}
