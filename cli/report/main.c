#include "base/escape.h"
#include "base/listing.h"
#include "cli/flags.h"
#include "cli/report/report.h"
#include "cli/report/save.h"
#include "joblog/jobs/late.h"
#include "joblog/write/log_file.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static bool gather(struct report *report)
{
    struct log_reader *log = &report->log;

    if (!log_open_with_late(log, report->path) || !profile_read(&report->profile, log, NULL))
        return false;
    if (!findings_make(&report->findings, &report->profile, log) ||
        !report_complete_tree(&report->profile))
        return log_fail(log, "no memory for its report");

    json_open_group(&report->json, NULL, '{');
    report_add_job(report);
    report_add_findings(report);
    report_add_calls(report);
    report_add_layers(report);
    report_add_heatmaps(report);
    report_add_processes(report);
    report_add_epochs(report);
    return !log_failed(log);
}

static void release(struct report *report)
{
    for (size_t i = 0; i < REPORT_LISTS; i++)
        json_list_free(&report->lists[i]);
    buffer_free(&report->json);
    buffer_free(&report->ranks);
    id_table_free(&report->rank_places);
    findings_free(&report->findings);
    profile_free(&report->profile);
    log_close(&report->log);
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat x;
    struct stat y;

    return stat(a, &x) == 0 && stat(b, &y) == 0 && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

static int write_report(const char *log_path, const char *output)
{
    struct report report = {.path = log_path};
    struct buffer page = {0};
    int status = EXIT_SUCCESS;

    if (is_same_file(log_path, output))
        return command_error("%s: the report would replace its own log", output);

    if (gather(&report)) {
        report_make_page(&report, &page);

        int error = page.failed ? ENOMEM : save_privately(output, &page);

        if (error)
            status = command_error("can't write %s: %s", output, strerror(error));
    } else {
        status = command_error("%s: %s", log_path, report.log.problem);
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
