/* The logs of the job's epochs, which lie beside its own as STEM_epochN_SECONDS.darshan. */
#include "base/clock.h"
#include "base/listing.h"
#include "base/warn.h"
#include "cli/report/report.h"
#include "joblog/jobs/late.h"
#include "joblog/write/log_file.h"

#include <stdlib.h>

#define EPOCH_MARK "_epoch"

/* The length of a name before its last EPOCH_MARK; -1 if it has none. */
static ptrdiff_t length_before_mark(const char *name)
{
    ptrdiff_t length = -1;

    for (const char *mark = name; (mark = strstr(mark, EPOCH_MARK)); mark++)
        length = mark - name;
    return length;
}

/* A job's log has "_SECONDS" after the stem, unless its name was chosen by the user. */
static bool is_named_after(const char *epoch_name, const struct report *report)
{
    const char *name = path_base(report->path);
    ptrdiff_t stem = length_before_mark(epoch_name);

    if (stem < 0 || strncmp(name, epoch_name, (size_t)stem) != 0)
        return false;
    if (job_info_value(&report->log.job, JOB_KEY_EPOCH))
        return stem == length_before_mark(name);

    size_t rest = name[stem] == '_' ? 1 + strspn(name + stem + 1, "0123456789") : 0;

    return (size_t)stem + rest == log_file_stem_length(name);
}

static void list_epoch(struct report *report, const char *path, const struct log_reader *log,
                       const struct profile *profile, const struct findings *findings)
{
    uint64_t number = strtoull(job_info_value(&log->job, JOB_KEY_EPOCH), NULL, 10);
    uint64_t start_ns =
        job_info_start_unix_ns(&log->job) - job_info_start_unix_ns(&report->log.job);
    const uint64_t *traffic = profile->files.root->values;
    struct buffer *row = json_list_row(&report->lists[LIST_EPOCHS], UINT64_MAX - number);

    json_add_count(row, "number", number);
    json_add_line(row, "name", job_info_value(&log->job, JOB_KEY_EPOCH_NAME));
    json_add_line(row, "log", path_base(path));
    json_add_finite(row, "start", (double)(int64_t)start_ns / NS_PER_SECOND);
    json_add_finite(row, "seconds", job_info_run_seconds(&log->job));
    json_add_finite(row, "io_seconds", findings->io_seconds);
    json_add_count(row, "files", traffic[TRAFFIC_FILES]);
    json_add_count(row, "read", traffic[TRAFFIC_BYTES_READ]);
    json_add_count(row, "written", traffic[TRAFFIC_BYTES_WRITTEN]);
    json_add_line(row, "finding", findings->count ? findings->list[0].message : "");
}

/* False if it can't be read. A log that an earlier job of the same name left is passed over. */
static bool add_epoch(struct report *report, const char *path)
{
    const struct job_info *job = &report->log.job;
    struct log_reader log;
    struct profile profile = {0};
    struct findings findings = {0};

    if (log_open(&log, path) && job_info_value(&log.job, JOB_KEY_EPOCH) && log.job.id == job->id &&
        (log.job.start_seconds >= job->start_seconds || job_info_value(job, JOB_KEY_EPOCH)) &&
        profile_read(&profile, &log, NULL)) {
        if (findings_make(&findings, &profile, &log))
            list_epoch(report, path, &log, &profile, &findings);
        else
            report->json.failed = true;
    }

    bool was_read = !log_failed(&log);

    if (!was_read)
        WARN(path, ": ", log.problem, "; this epoch is left out");
    findings_free(&findings);
    profile_free(&profile);
    log_close(&log);
    return was_read;
}

void report_add_epochs(struct report *report)
{
    struct buffer folder = {0};
    struct buffer paths = {0};
    uint64_t unreadable = 0;

    buffer_add(&folder, report->path, (size_t)(path_base(report->path) - report->path));
    if (job_info_value(&report->log.job, JOB_KEY_RELEASE))
        logs_list_folder(&paths, folder.size ? buffer_text(&folder) : ".");

    EACH_STRING (path, &paths)
        if (is_named_after(path_base(path), report))
            unreadable += !add_epoch(report, path);

    json_add_count(&report->json, "unreadable_epochs", unreadable);
    report->json.failed |= folder.failed || paths.failed;
    buffer_free(&paths);
    buffer_free(&folder);
}
