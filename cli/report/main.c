#include "base/listing.h"
#include "cli/page/save.h"
#include "cli/page/template.h"
#include "cli/report/report.h"
#include "cli/report/site.h"
#include "joblog/write/log_file.h"

#include <limits.h>
#include <stdlib.h>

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
static void add_summary(struct report *report)
{
    const struct log_reader *log = &report->analysis.reader.log;
    json_object *summary = json_put(report->data, "summary", document_make(&report->analysis));
    json_object *facts = json_put_object(report->data, "log");
    json_object *metadata = json_put_array(facts, "metadata");

    /* The page may be sent on, and needn't say where the log lies. */
    json_put_text(summary, "log", path_base(report->analysis.path));

    /* These two are emptied, since the page has lists of them that can be cut to size. */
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

static bool add_row(void *context, const struct counted_row *counted)
{
    struct report *report = context;

    return uses_add_row(&report->uses, counted) &&
           (counted->row->rank != RANK_SHARED || report_add_shared_row(report, counted));
}

static bool gather(struct report *report, const char *path)
{
    if (!analysis_open_visiting(&report->analysis, path, add_row, report))
        return false;

    report->data = json_put_object(NULL, NULL);
    add_summary(report);
    report_add_layers(report);
    report_add_heatmaps(report);
    report_add_lists(report);
    report_add_ranks(report);
    report_add_epochs(report);
    uses_add_traces(&report->uses, &report->analysis);
    template_escape(report->data);
    return !log_failed(&report->analysis.reader.log);
}

static void release(struct report *report)
{
    for (size_t i = 0; i < REPORT_LISTS; i++)
        buffer_free(&report->lists[i]);
    buffer_free(&report->row_text);
    buffer_free(&report->shared_rows);
    id_table_free(&report->tree_rows);
    uses_free(&report->uses);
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

/* A folder may be given as "." or "logs/". */
static const char *default_name(struct buffer *name, const char *path)
{
    char real[PATH_MAX];
    const char *base = path_base(path_is_folder(path) && realpath(path, real) ? real : path);

    buffer_add(name, base, log_file_stem_length(base));
    return BUFFER_JOIN(name, ".html");
}

/* `output` is NULL if the user chose no name. */
static int write_report(struct asking *asking, const char *path, const char *output)
{
    struct buffer page = {0};
    struct buffer name = {0};
    const char *target = output ? output : default_name(&name, path);
    int status;

    if (path_is_same_file(path, target))
        status = command_error("%s: the report would replace its own log", target);
    else if (path_is_folder(path))
        status = site_make_page(&page, asking, path);
    else
        status = make_job_page(&page, path);

    if (status == EXIT_SUCCESS)
        status = output ? page_save(&page, target) : page_save_and_tell(&page, target);
    buffer_free(&page);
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
        .about =
            "Writes one HTML page on a job: why its I/O was slow and where its time went, and "
            "then its call sites, layers, files, processes and latencies. Given a tree of logs, it "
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
    return command_flush(write_report(&asking, *operands, output));
}
