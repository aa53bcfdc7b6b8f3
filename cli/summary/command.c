#include "cli/summary/short_form.h"

#include "base/listing.h"
#include "cli/flags.h"
#include "cli/output.h"
#include "cli/summary/forms.h"
#include "joblog/jobs/late.h"

#include <getopt.h>
#include <stdlib.h>
#include <sys/stat.h>

bool summary_open(struct summary *summary, const char *path)
{
    *summary = (struct summary){.path = path};

    if (log_open_with_late(&summary->log, path) &&
        profile_read(&summary->profile, &summary->log, NULL) &&
        !findings_make(&summary->findings, &summary->profile, &summary->log))
        log_fail(&summary->log, "no memory for its findings");

    if (log_failed(&summary->log)) {
        command_error("%s: %s", path, summary->log.problem);
        return false;
    }

    directories_rank(summary->profile.files.root, &summary->files, &summary->directories);
    return true;
}

void summary_close(struct summary *summary)
{
    findings_free(&summary->findings);
    profile_free(&summary->profile);
    log_close(&summary->log);
}

/* Without a form, it only gets a line in the table. */
static int summarize(FILE *out, const char *path, summary_form *form, struct summary_table *table)
{
    struct summary summary;
    struct buffer text = {0};
    bool is_read = summary_open(&summary, path);

    if (is_read && form)
        form(&text, &summary);
    else if (is_read)
        summary_table_add(table, &summary);

    summary_close(&summary);
    return is_read ? output_finish(&text, out) : EXIT_FAILURE;
}

int summary_print_brief(FILE *out, const char *log_path)
{
    return summarize(out, log_path, summary_as_brief, NULL);
}

static bool is_folder(const char *path)
{
    struct stat found;

    return stat(path, &found) == 0 && S_ISDIR(found.st_mode);
}

static int add_argument(struct buffer *paths, const char *path)
{
    size_t before = paths->size;

    if (!is_folder(path)) {
        strings_add(paths, path);
        return EXIT_SUCCESS;
    }

    int error = logs_list_folder(paths, path);

    if (error || paths->size == before)
        return command_error("%s: %s", path,
                             error ? strerror(error) : "is a directory without logs");
    return EXIT_SUCCESS;
}

/* A bad log doesn't keep the others from being printed. */
static int summarize_each(char **arguments, summary_form *form)
{
    struct summary_table table = {0};
    struct buffer paths = {0};
    struct buffer text = {0};
    int status = EXIT_SUCCESS;

    for (; *arguments; arguments++)
        status |= add_argument(&paths, *arguments);

    EACH_STRING (path, &paths) {
        if (path != paths.bytes && form == summary_in_full)
            putchar('\n');
        status |= summarize(stdout, path, form, &table);
    }

    text.failed = paths.failed;
    summary_table_finish(&table, &text);
    buffer_free(&paths);
    return status | output_finish(&text, stdout);
}

int summary_command(int argc, char **argv)
{
    bool is_full = false;
    bool is_json = false;
    const struct flag flags[] = {
        {"full", 0, NULL, flag_switch, &is_full,
         "each log at length: every finding, metadata calls, failures and latencies"},
        {"json", 0, NULL, flag_switch, &is_json,
         "one JSON object a log, each on a line of its own, with exact numbers"},
        {0},
    };
    const struct syntax syntax = {
        .name = "summary",
        .usage = "[--full | --json] LOG|FOLDER...",
        .about = "Tells whether I/O slowed a job down and why, what it read and wrote, and its "
                 "busiest files. Given several logs or a folder, it ranks the jobs by their I/O "
                 "time, a line each.",
        .flags = flags,
        .notes = "The verdict and the findings are in seconds of the job's wall time. Other times "
                 "are those spent inside calls, added up over files and processes, and a rate is "
                 "bytes over that time. Files and directories are ranked by time; a directory's "
                 "line leaves out its subdirectories. The layer \"system\" is all I/O under system "
                 "prefixes such as /usr.",
        .operand = "LOG",
    };
    int status = flags_read(&syntax, argc, argv);

    if (status != FLAGS_ACCEPTED)
        return status;
    if (optind == argc)
        return command_usage_error(argv[0], "summary needs a log");

    summary_form *form = is_json ? summary_as_json : is_full ? summary_in_full : NULL;

    if (!form && optind + 1 == argc && !is_folder(argv[optind]))
        form = summary_as_screen;
    return summarize_each(argv + optind, form);
}
