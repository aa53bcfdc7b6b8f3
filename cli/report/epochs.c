/* The logs of the job's epochs, which lie beside its own as STEM_epochN_SECONDS.darshan. */
#include "base/listing.h"
#include "base/warn.h"
#include "cli/report/report.h"
#include "joblog/read/late.h"

#include <stdio.h>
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

/* Darshan's naming has each log's own start, as _MONTH-DAY-SECONDS before the job's random number.
 * Gives the length of that at the start of `text`, or 0. */
static int length_of_start(const char *text)
{
    int length = 0;

    sscanf(text, "_%*2[0-9]-%*2[0-9]-%*5[0-9]-%n", &length);
    return length;
}

/* Gives what follows the epoch's stem in `name`, or NULL if that has another stem. */
static const char *after_stem(const char *name, const char *epoch_name)
{
    ptrdiff_t stem = length_before_mark(epoch_name);

    for (const char *at = epoch_name; at - epoch_name < stem;) {
        if (length_of_start(at) && length_of_start(name)) {
            at += length_of_start(at);
            name += length_of_start(name);
        } else if (*at++ != *name++) {
            return NULL;
        }
    }
    return stem < 0 ? NULL : name;
}

/* A job's log has "_SECONDS" after the stem, unless its name was chosen by the user. */
static bool is_named_after(const char *epoch_name, const struct report *report)
{
    const char *name = path_base(report->analysis.path);
    const char *rest = after_stem(name, epoch_name);

    if (!rest)
        return false;
    if (job_info_value(&report->analysis.reader.log.job, JOB_KEY_EPOCH))
        return rest - name == length_before_mark(name);

    rest += *rest == '_' ? 1 + strspn(rest + 1, "0123456789") : 0;
    return rest == name + log_file_stem_length(name);
}

static void list_epoch(struct report *report, const struct analysis *epoch)
{
    const struct job_info *job = &epoch->reader.log.job;
    const struct account *const *costliest = (const void *)epoch->findings.told.bytes;
    uint64_t number = strtoull(job_info_value(job, JOB_KEY_EPOCH), NULL, 10);
    json_object *row = json_put_object(NULL, NULL);

    json_put_count(row, "number", number);
    json_put_text(row, "name", job_info_value(job, JOB_KEY_EPOCH_NAME));
    json_put_text(row, "log", path_base(epoch->path));
    json_put_real(row, "start",
                  usage_seconds_at(&report->analysis.usage, job_info_start_unix_ns(job)));
    json_put_real(row, "run_time", job_info_run_seconds(job));
    json_put_real(row, "io_time", epoch->usage.io_seconds);
    document_put_traffic(json_put_object(row, "total"), epoch->files.root->values);
    json_put_text(row, "finding", costliest ? (*costliest)->rule->message : "");
    report_add_row(report, LIST_EPOCHS, UINT64_MAX - number, row);
}

/* False if it can't be read. A log that an earlier job of the same name left is passed over. */
static bool add_epoch(struct report *report, const char *path)
{
    const struct job_info *job = &report->analysis.reader.log.job;
    struct analysis epoch;
    const struct job_info *its = &epoch.reader.log.job;
    bool was_read = analysis_open(&epoch, path, NULL);

    if (!was_read)
        WARN(path, ": ", epoch.reader.log.problem, "; this epoch is left out");
    else if (job_info_value(its, JOB_KEY_EPOCH) && its->id == job->id &&
             (its->start_seconds >= job->start_seconds || job_info_value(job, JOB_KEY_EPOCH)))
        list_epoch(report, &epoch);

    analysis_close(&epoch);
    return was_read;
}

void report_add_epochs(struct report *report)
{
    struct buffer folder = {0};
    struct buffer paths = {0};
    uint64_t unreadable = 0;

    buffer_add(&folder, report->analysis.path,
               (size_t)(path_base(report->analysis.path) - report->analysis.path));
    if (job_info_value(&report->analysis.reader.log.job, JOB_KEY_RELEASE))
        logs_list_folder(&paths, folder.size ? buffer_text(&folder) : ".");

    EACH_STRING (path, &paths)
        if (is_named_after(path_base(path), report))
            unreadable += !add_epoch(report, path);

    json_put_count(report->data, "unreadable_epochs", unreadable);
    report->row_text.failed |= folder.failed || paths.failed;
    buffer_free(&paths);
    buffer_free(&folder);
}
