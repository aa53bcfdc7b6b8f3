#include "base/human.h"
#include "base/listing.h"
#include "cli/flags.h"
#include "cli/output.h"
#include "cli/summary/text.h"
#include "cli/table.h"
#include "joblog/analysis/document.h"
#include "joblog/read/walk.h"

#include <stdlib.h>

/* A job's line in the table of many. */
struct ranked_job {
    const char *path;
    char first_finding[32];
    char epoch[64]; /* to follow the path */
    double io_seconds;
    double io_share;
    double run_seconds;
    uint64_t processes;
    uint64_t bytes[DIRECTIONS];
};

static void print_json(struct buffer *text, json_object *document)
{
    json_print(text, json_object_get(document));
    buffer_add_char(text, '\n');
}

static void rank_job(struct buffer *jobs, const char *path, const json_object *document)
{
    const json_object *total = json_get(document, "total");
    const char *name = json_get_text(document, "epoch");
    const json_object *finding = json_first(json_get(document, "findings"));
    struct ranked_job job = {
        .path = path,
        .io_seconds = json_get_real(document, "io_time"),
        .io_share = json_get_real(document, "io_share"),
        .run_seconds = json_get_real(document, "run_time"),
        .processes = summary_process_count(document),
        .bytes = {json_get_count(total, "bytes_read"), json_get_count(total, "bytes_written")},
    };

    snprintf(job.first_finding, sizeof job.first_finding, "%s",
             finding ? json_get_text(finding, "rule") : "-");
    if (json_get_count(document, "epoch_number"))
        snprintf(job.epoch, sizeof job.epoch, " (epoch %s%s%.32s)",
                 json_get_text(document, "epoch_number"), name && *name ? ": " : "",
                 name ? name : "");
    buffer_add(jobs, &job, sizeof job);
}

/* The paths lie in one buffer, in the order in which they were given. */
static int by_io_time(const void *a, const void *b)
{
    const struct ranked_job *x = a;
    const struct ranked_job *y = b;

    if (x->io_seconds != y->io_seconds)
        return COMPARE(y->io_seconds, x->io_seconds);
    return COMPARE(x->path, y->path);
}

static void print_ranking(struct buffer *text, struct buffer *jobs)
{
    struct libscols_table *table = TABLE_CREATE(">I/O time", ">share", ">run", ">procs", ">read",
                                                ">written", "first finding", "log");

    BUFFER_SORT(struct ranked_job, jobs, by_io_time);
    BUFFER_EACH (const struct ranked_job, job, jobs) {
        char share[sizeof "100%"];
        struct buffer log = {0};

        snprintf(share, sizeof share, "%.0f%%", 100 * job->io_share);
        TABLE_ADD(table, human_seconds(job->io_seconds).text, share,
                  human_seconds(job->run_seconds).text, human_count(job->processes).text,
                  human_bytes(job->bytes[READING]).text, human_bytes(job->bytes[WRITING]).text,
                  job->first_finding, BUFFER_JOIN(&log, job->path, job->epoch));
        buffer_free(&log);
    }
    table_print(text, table, SIZE_MAX);
    text->failed |= jobs->failed;
}

/* Without a form, it only gets a line among the jobs. */
static int summarize(FILE *out, const char *path, summary_form *form, struct buffer *jobs)
{
    struct analysis analysis;
    struct buffer text = {0};
    int status = EXIT_SUCCESS;

    if (analysis_open(&analysis, path, NULL)) {
        json_object *document = document_make(&analysis);

        text.failed = json_has_failed();
        if (form && !text.failed)
            form(&text, document);
        else if (jobs && !text.failed)
            rank_job(jobs, path, document);
        json_object_put(document);
    } else {
        status = command_error("%s: %s", path, analysis.reader.log.problem);
    }

    analysis_close(&analysis);
    return status | output_finish(&text, out);
}

int summary_print(FILE *out, const char *log_path, summary_form *form)
{
    return summarize(out, log_path, form, NULL);
}

static bool add_found(void *paths, const struct found_log *log)
{
    strings_add(paths, log->path);
    return true;
}

static void name_skipped(void *paths, const char *path, const char *problem)
{
    (void)paths;
    command_error("skipped %s: %s", path, problem);
}

static int add_argument(struct buffer *paths, const char *path)
{
    size_t before = paths->size;

    if (!path_is_folder(path)) {
        strings_add(paths, path);
        return EXIT_SUCCESS;
    }

    int error =
        logs_walk(path, &(struct log_walk){add_found, name_skipped, paths, .is_in_order = true});

    if (error || paths->size == before)
        return command_error("%s: %s", path,
                             error ? strerror(error) : "is a directory without logs");
    return EXIT_SUCCESS;
}

/* A bad log doesn't keep the others from being printed. */
static int summarize_each(char **arguments, summary_form *form)
{
    struct buffer jobs = {0};
    struct buffer paths = {0};
    struct buffer text = {0};
    int status = EXIT_SUCCESS;

    for (; *arguments; arguments++)
        status |= add_argument(&paths, *arguments);

    EACH_STRING (path, &paths) {
        if (path != paths.bytes && form == summary_in_full)
            putchar('\n');
        status |= summarize(stdout, path, form, &jobs);
    }

    text.failed = paths.failed;
    print_ranking(&text, &jobs);
    buffer_free(&jobs);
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
        .about =
            "Tells whether I/O slowed a job down and why, what it read and wrote, and its "
            "busiest files. Given several logs or a tree of them, it ranks the jobs by their I/O "
            "time, a line each; `iotree jobs` adds up many.",
        .flags = flags,
        .notes =
            "Times of the verdict, findings, layers and files are seconds of the job's wall time, "
            "and a rate is what all of its processes got together. Times of metadata calls and "
            "failures are added up over the processes. A directory's line leaves out its "
            "subdirectories. The layer \"system\" is all I/O under system prefixes such as /usr.",
        .operand = "LOG",
    };
    char **operands = flags_read(&syntax, argc, argv);

    if (!*operands)
        command_refuse("summary needs a log");

    summary_form *form = is_json ? print_json : is_full ? summary_in_full : NULL;

    if (!form && !operands[1] && !path_is_folder(*operands))
        form = summary_as_screen;
    return summarize_each(operands, form);
}
