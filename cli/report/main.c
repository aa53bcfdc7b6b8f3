#include "base/escape.h"
#include "base/file.h"
#include "base/listing.h"
#include "cli/report/report.h"
#include "cli/report/site.h"
#include "joblog/write/log_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void put_modules(json_object *list, const struct log_reader *log)
{
    for (unsigned id = 0; id < LOG_SLOTS; id++) {
        if (!log_has_module(log, id) && !log_module_is_partial(log, id))
            continue;

        json_object *module = json_put_object(list, NULL);

        json_put_text(module, "name", id < MODULE_IDS ? modules[id].name : "unknown");
        json_put_count(module, "version", log->header.module_versions[id]);
        json_put_count(module, "bytes", log->header.modules[id].length);
        json_put_flag(module, "is_partial", log_module_is_partial(log, id));
    }
}

/* The analysis's document, and the facts of the log itself. */
static void report_add_summary(struct report *report)
{
    const struct log_reader *log = &report->analysis.reader.log;
    json_object *summary = json_put(report->data, "summary", document_make(&report->analysis));
    json_object *facts = json_put_object(report->data, "log");
    json_object *metadata = json_put_array(facts, "metadata");

    /* The page may be sent on, and needn't say where the log lies. */
    json_put_text(summary, "log", path_base(report->analysis.path));

    /* It has lists of these that it can cut to size. */
    json_put_array(summary, "own_counters");
    json_put_array(summary, "epochs");

    json_put_text(report->data, "release", IOTREE_VERSION);
    json_put_text(facts, "version", log->header.version);
    json_put_number(facts, "end_time", log->job.end_seconds);
    put_modules(json_put_array(facts, "modules"), log);

    for (const struct job_key *line = log->job.metadata; line; line = line->next) {
        json_object *pair = json_put_array(metadata, NULL);

        json_put_text(pair, NULL, line->key);
        json_put_text(pair, NULL, line->value);
    }
}

static int write_and_close(int fd, const struct buffer *contents)
{
    return fd < 0 ? errno : log_file_close(fd, file_write_all(fd, contents->bytes, contents->size));
}

static int replace(const char *path, const struct buffer *contents)
{
    char draft[PATH_MAX];
    int folder_length = (int)(path_base(path) - path);

    if (snprintf(draft, sizeof draft, "%.*s.report-XXXXXX", folder_length, path) >= PATH_MAX)
        return ENAMETOOLONG;

    int fd = mkostemp(draft, O_CLOEXEC);
    int error = write_and_close(fd, contents);

    if (!error && rename(draft, path) != 0)
        error = errno;
    if (error && fd >= 0)
        unlink(draft);
    return error;
}

/* Makes or replaces a file that only its owner can read, and that has its name only once it is
 * whole. "-", a pipe and a device are written in place. Gives 0 or an error number. */
static int save_privately(const char *path, const struct buffer *contents)
{
    char target[PATH_MAX];
    struct stat status;

    if (strcmp(path, "-") == 0)
        return file_write_all(STDOUT_FILENO, contents->bytes, contents->size);
    if (stat(path, &status) != 0)
        return replace(path, contents);

    /* A link stays a link. One to a file without a name, as in /dev/fd, has no real path. */
    if (S_ISREG(status.st_mode) && realpath(path, target))
        return replace(target, contents);
    return write_and_close(open(path, O_WRONLY | O_TRUNC | O_CLOEXEC), contents);
}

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

static int make_job_page(struct buffer *page, const char *path)
{
    struct report report = {0};
    int status = EXIT_SUCCESS;

    if (gather(&report, path))
        report_make_page(&report, page);
    else
        status = command_error("%s: %s", path, report.analysis.reader.log.problem);
    release(&report);
    return status;
}

static int write_report(struct asking *asking, const char *path, const char *output)
{
    struct buffer page = {0};

    if (path_is_same_file(path, output))
        return command_error("%s: the report would replace its own log", output);

    int status =
        path_is_folder(path) ? site_make_page(&page, asking, path) : make_job_page(&page, path);
    int error = status != EXIT_SUCCESS ? 0 : page.failed ? ENOMEM : save_privately(output, &page);

    buffer_free(&page);
    return error ? command_error("can't write %s: %s", output, strerror(error)) : status;
}

/* The user didn't choose the name, so it is printed. A folder may be given as "." or "logs/". */
static int write_under_default_name(struct asking *asking, const char *path)
{
    char real[PATH_MAX];
    const char *base = path_base(path_is_folder(path) && realpath(path, real) ? real : path);
    struct buffer name = {0};
    struct buffer line = {0};

    buffer_add(&name, base, log_file_stem_length(base));
    buffer_add_text(&name, ".html");
    escape_line(&line, buffer_text(&name));

    int status = write_report(asking, path, buffer_text(&name));

    if (status == EXIT_SUCCESS)
        puts(buffer_text(&line));
    buffer_free(&line);
    buffer_free(&name);
    return status;
}

int main(int argc, char **argv)
{
    static struct asking asking;
    const char *output = NULL;
    struct flag flags[1 + ASKING_FLAGS] = {
        {"output", 'o', "FILE", flag_text, &output, "where it goes; - is standard output"},
    };
    const struct syntax syntax = {
        .name = "report",
        .usage = "LOG|FOLDER [-o FILE] [FLAG...]",
        .about = "Writes one HTML page on a job: why its I/O was slow, and then its layers, "
                 "directories, files, processes, epochs and latencies. Given a tree of logs, it "
                 "draws by month what `iotree jobs` tells. The page needs no network.",
        .flags = flags,
        .notes = "All flags but the first are for a folder. By default the page has the log's or "
                 "the folder's name with .html, in the current folder. Like a log, it can be read "
                 "only by its owner.",
        .operand = "LOG",
    };

    asking_add_flags(&asking, flags + 1);

    char **operands = flags_read(&syntax, argc, argv);

    if (!*operands)
        command_refuse("report needs a log");
    if (operands[1])
        command_refuse("report takes one log; `iotree merge` joins several");
    if (output && !*output)
        command_refuse("-o needs a value");
    if (asking_chooses(&asking) && !path_is_folder(*operands))
        command_refuse("logs can be chosen only from a folder, and %s is none", *operands);
    return command_flush(output ? write_report(&asking, *operands, output)
                                : write_under_default_name(&asking, *operands));
}
