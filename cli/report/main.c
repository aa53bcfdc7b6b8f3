#include "base/escape.h"
#include "base/listing.h"
#include "cli/flags.h"
#include "cli/report/report.h"
#include "cli/report/save.h"
#include "joblog/write/log_file.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static bool gather(struct report *report, const char *path)
{
    if (!analysis_open(&report->analysis, path, NULL))
        return false;

    report->data = json_put_object(NULL, NULL);
    report_add_summary(report);
    report_add_layers(report);
    report_add_heatmaps(report);
    report_add_lists(report);
    report_add_epochs(report);
    report_escape(report->data);
    return !log_failed(&report->analysis.reader.log);
}

static void release(struct report *report)
{
    for (size_t i = 0; i < REPORT_LISTS; i++)
        buffer_free(&report->lists[i]);
    buffer_free(&report->row_text);
    json_object_put(report->data);
    analysis_close(&report->analysis);
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat x;
    struct stat y;

    return stat(a, &x) == 0 && stat(b, &y) == 0 && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

static int write_report(const char *log_path, const char *output)
{
    struct report report = {0};
    struct buffer page = {0};
    int status = EXIT_SUCCESS;

    if (is_same_file(log_path, output))
        return command_error("%s: the report would replace its own log", output);

    if (gather(&report, log_path)) {
        report_make_page(&report, &page);

        int error = page.failed ? ENOMEM : save_privately(output, &page);

        if (error)
            status = command_error("can't write %s: %s", output, strerror(error));
    } else {
        status = command_error("%s: %s", log_path, report.analysis.reader.log.problem);
    }

    buffer_free(&page);
    release(&report);
    return status;
}

/* The user didn't choose the name, so it is printed. */
static int write_under_default_name(const char *log_path)
{
    const char *base = path_base(log_path);
    struct buffer name = {0};
    struct buffer line = {0};

    buffer_add(&name, base, log_file_stem_length(base));
    buffer_add_text(&name, ".html");
    escape_line(&line, buffer_text(&name));

    int status = write_report(log_path, buffer_text(&name));

    if (status == EXIT_SUCCESS)
        puts(buffer_text(&line));
    buffer_free(&line);
    buffer_free(&name);
    return status;
}

static int report_command(int argc, char **argv)
{
    const char *output = NULL;
    const struct flag flags[] = {
        {"output", 'o', "FILE", flag_text, &output, "where it goes; - is standard output"},
        {0},
    };
    const struct syntax syntax = {
        .name = "report",
        .usage = "LOG [-o FILE]",
        .about = "Writes one HTML page on a job: why its I/O was slow, and then its layers, "
                 "directories, files, processes, epochs and latencies. The page needs no network.",
        .flags = flags,
        .notes = "By default it has the log's name with .html, in the current folder. Like the "
                 "log, it can be read only by its owner.",
        .operand = "LOG",
    };
    int status = flags_read(&syntax, argc, argv);

    if (status != FLAGS_ACCEPTED)
        return status;
    if (optind == argc)
        return command_usage_error("report", "report needs a log");
    if (optind + 1 < argc)
        return command_usage_error("report", "report takes one log; `iotree merge` joins several");
    if (output && !*output)
        return command_usage_error("report", "-o needs a value");
    return output ? write_report(argv[optind], output) : write_under_default_name(argv[optind]);
}

int main(int argc, char **argv)
{
    return command_flush(report_command(argc, argv));
}
