/* `iotree merge`: finds the logs that its arguments stand for, and joins them. */
#include "base/human.h"
#include "base/listing.h"
#include "base/warn.h"
#include "cli/flags.h"
#include "joblog/jobs/join.h"
#include "joblog/read/late.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

struct merge {
    const char *output;
    enum join_ranks ranks;
    struct buffer paths;
};

/* The job's own log has its counts too. */
static bool is_of_epoch(const char *path)
{
    struct log_reader log;
    bool is_epoch = log_open(&log, path) && job_info_value(&log.job, JOB_KEY_EPOCH);

    log_close(&log);
    return is_epoch;
}

static void add_log(struct merge *merge, const char *path)
{
    strings_add(&merge->paths, path);
    late_list(&merge->paths, path);
}

static int add_folder(struct merge *merge, const char *folder)
{
    struct buffer paths = {0};
    size_t before = merge->paths.size;
    int error = logs_list_folder(&paths, folder);

    EACH_STRING (path, &paths)
        if (!path_is_same_file(merge->output, path) && !is_of_epoch(path))
            add_log(merge, path);

    buffer_free(&paths);
    if (error || merge->paths.size == before)
        return command_error("%s: %s", folder, error ? strerror(error) : "has no job's log");
    return EXIT_SUCCESS;
}

static int add_argument(struct merge *merge, const char *path)
{
    if (path_is_folder(path))
        return add_folder(merge, path);
    if (path_is_same_file(merge->output, path))
        return command_error("%s is both an input and the output", path);

    add_log(merge, path);
    return EXIT_SUCCESS;
}

/* Renaming the log into place would replace a device or a pipe. */
static bool may_replace(const char *path)
{
    struct stat found;

    return stat(path, &found) != 0 || S_ISREG(found.st_mode);
}

static int join(const struct merge *merge)
{
    struct joined_job job = {0};
    bool is_joined = join_logs(&job, &merge->paths, merge->ranks);
    int error = is_joined ? join_save(&job, merge->output) : 0;

    if (!is_joined)
        WARN(job.problem);
    else if (error)
        WARN("can't write ", merge->output, ": ", strerror(error));
    else
        EACH_STRING (loss, &job.losses)
            WARN(loss);

    if (is_joined && !error && job.overlapping > 0)
        command_error("%zu log%s ran beside another of the same rank, so that rank's I/O time is "
                      "too long; without `--ranks keep` they become parallel workers",
                      job.overlapping, human_plural(job.overlapping, "s"));

    join_free(&job);
    return is_joined && !error ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int merge_logs(struct merge *merge, char **arguments)
{
    int status = EXIT_SUCCESS;

    if (!may_replace(merge->output))
        return command_error("can't write %s: it is not a regular file", merge->output);

    for (; *arguments && status == EXIT_SUCCESS; arguments++)
        status = add_argument(merge, *arguments);
    if (status == EXIT_SUCCESS)
        status = join(merge);

    buffer_free(&merge->paths);
    return status;
}

static void take_ranks(const struct flag *flag, const char *text)
{
    if (strcmp(text, "keep") != 0 && strcmp(text, "append") != 0)
        command_refuse("--ranks takes keep or append, not '%s'", text);

    *(enum join_ranks *)flag->field = strcmp(text, "keep") == 0 ? JOIN_KEEP : JOIN_APPEND;
}

int merge_command(int argc, char **argv)
{
    struct merge merge = {0};
    const struct flag flags[] = {
        {"output", 'o', "OUT", flag_text, &merge.output, "the log to write"},
        {"ranks", 0, "keep|append", take_ranks, &merge.ranks,
         "keep: every log keeps its ranks, and what has the same rank adds up; append: each job's "
         "ranks follow those of the job before"},
        {0},
    };
    const struct syntax syntax = {
        .name = "merge",
        .usage = "-o OUT [--ranks keep|append] LOG...",
        .about = "Joins logs into one. A file that every rank used becomes one shared record.",
        .flags = flags,
        .notes = "By default, parts and steps of one job keep their ranks, unless they overlap in "
                 "time; other logs follow in order. A folder stands for the logs in it, less those "
                 "of epochs. A log brings along NAME.late/.",
        .operand = "LOG",
    };
    char **operands = flags_read(&syntax, argc, argv);

    if (!merge.output || !*merge.output)
        command_refuse("merge needs -o and the name of the log to write");
    if (!*operands)
        command_refuse("merge needs a log");
    return merge_logs(&merge, operands);
}
