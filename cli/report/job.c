/* The facts of the job and of its log, the findings, and what is missing. */
#include "base/affix.h"
#include "base/listing.h"
#include "cli/profile_text.h"
#include "cli/report/report.h"

static void add_modules(struct buffer *json, const struct log_reader *log)
{
    json_open_group(json, "modules", '[');
    for (unsigned id = 0; id < LOG_SLOTS; id++) {
        if (!log_has_module(log, id) && !log_module_is_partial(log, id))
            continue;

        json_open_group(json, NULL, '{');
        json_add_line(json, "name", id < MODULE_IDS ? modules[id].name : "unknown");
        json_add_count(json, "version", log->header.module_versions[id]);
        json_add_count(json, "bytes", log->header.modules[id].length);
        json_add_flag(json, "is_partial", log_module_is_partial(log, id));
        buffer_add_char(json, '}');
    }
    buffer_add_char(json, ']');
}

static void add_metadata(struct buffer *json, const struct job_info *job)
{
    json_open_group(json, "metadata", '[');
    for (const struct job_key *line = job->metadata; line; line = line->next) {
        json_open_group(json, NULL, '[');
        json_add_line(json, NULL, line->key);
        json_add_line(json, NULL, line->value);
        buffer_add_char(json, ']');
    }
    buffer_add_char(json, ']');
}

void report_add_job(struct report *report)
{
    const struct log_reader *log = &report->log;
    const struct job_info *job = &log->job;
    struct buffer *json = &report->json;

    json_add_line(json, "release", IOTREE_VERSION);
    json_open_group(json, "job", '{');
    json_add_line(json, "command", job->command);
    json_add_number(json, "id", job->id);
    json_add_line(json, "spelled_id", job_info_value(job, JOB_KEY_SPELLED_ID));
    json_add_number(json, "uid", job->uid);
    json_add_number(json, "start", job->start_seconds);
    json_add_number(json, "end", job->end_seconds);
    json_add_finite(json, "seconds", job_info_run_seconds(job));
    json_add_number(json, "ranks", job->ranks);
    json_add_count(json, "processes", report->profile.processes.total);
    buffer_add_char(json, '}');

    json_open_group(json, "log", '{');
    json_add_line(json, "name", path_base(report->path));
    json_add_line(json, "version", log->header.version);
    add_metadata(json, job);
    add_modules(json, log);
    buffer_add_char(json, '}');
}

static void add_finding(struct buffer *json, const struct finding *finding)
{
    json_open_group(json, NULL, '{');
    json_add_line(json, "rule", finding->rule);
    json_add_finite(json, "seconds", finding->seconds);
    json_add_line(json, "message", finding->message);
    json_add_line(json, "evidence", finding->evidence);
    json_add_line(json, "advice", finding->advice);

    json_open_group(json, "places", '[');
    for (size_t i = 0; i < finding->place_count; i++) {
        json_open_group(json, NULL, '{');
        json_add_line(json, "path", finding->places[i].path);
        json_add_finite(json, "seconds", finding->places[i].seconds);
        buffer_add_char(json, '}');
    }
    buffer_add_text(json, "]}");
}

/* The summary's notes, which are a line each. */
static void add_caveats(struct buffer *json, const struct report *report)
{
    static const char start[] = "Note: ";
    struct buffer text = {0};

    print_caveats(&text, &report->profile, &report->log);
    buffer_add_char(&text, '\0');
    json->failed |= text.failed;

    json_open_group(json, "caveats", '[');
    for (char *rest = text.failed ? NULL : text.bytes, *line; (line = strsep(&rest, "\n"));)
        if (*line)
            json_add_line(json, NULL, starts_with(line, start) ? line + strlen(start) : line);
    buffer_add_char(json, ']');
    buffer_free(&text);
}

void report_add_findings(struct report *report)
{
    const struct findings *findings = &report->findings;
    struct buffer *json = &report->json;

    json_add_line(json, "verdict", findings->verdict);
    json_add_finite(json, "io_seconds", findings->io_seconds);

    json_open_group(json, "findings", '[');
    for (size_t i = 0; i < findings->count; i++)
        add_finding(json, &findings->list[i]);
    buffer_add_char(json, ']');

    json_open_group(json, "lacks", '[');
    for (size_t i = 0; i < findings->lack_count; i++)
        json_add_line(json, NULL, findings->lacks[i]);
    buffer_add_char(json, ']');
    add_caveats(json, report);
}
