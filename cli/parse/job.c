#include "cli/parse/job.h"

#include "base/escape.h"
#include "cli/output.h"

#include <inttypes.h>
#include <time.h>

#define RULE "# -------------------------------------------------------\n"

static void print_time(struct buffer *text, const char *key, int64_t seconds)
{
    time_t moment = seconds;
    struct tm local;
    char spelled[64] = "unknown";

    if (localtime_r(&moment, &local))
        strftime(spelled, sizeof spelled, "%a %b %e %H:%M:%S %Y", &local);
    output_format(text, "# %s: %" PRId64 "\n# %s_asci: %s\n", key, seconds, key, spelled);
}

static void print_facts(struct buffer *text, const struct job_info *job)
{
    buffer_add_text(text, "# exe: ");
    escape_line(text, job->command);
    output_format(text, "\n# uid: %" PRId64 "\n# jobid: %" PRId64 "\n", job->uid, job->id);
    print_time(text, "start_time", job->start_seconds);
    print_time(text, "end_time", job->end_seconds);
    output_format(text, "# nprocs: %" PRId64 "\n", job->ranks);
    output_format(text, "# run time: %.4f\n", job_info_run_seconds(job));

    for (const struct job_key *line = job->metadata; line; line = line->next) {
        buffer_add_text(text, "# metadata: ");
        escape_line(text, line->key);
        buffer_add_text(text, " = ");
        escape_line(text, line->value);
        buffer_add_char(text, '\n');
    }
}

static void print_regions(struct buffer *text, const struct log_reader *log)
{
    const struct log_header *header = &log->header;

    buffer_add_text(text, "\n# log file regions\n" RULE);
    output_format(text, "# header: %d bytes (uncompressed)\n", LOG_HEADER_SIZE);
    output_format(text, "# job data: %" PRIu64 " bytes (compressed)\n", log->job_extent.length);
    output_format(text, "# record table: %" PRIu64 " bytes (compressed)\n", header->names.length);

    for (unsigned id = 0; id < LOG_SLOTS; id++) {
        if (!log_has_module(log, id) && !log_module_is_partial(log, id))
            continue;

        if (id < MODULE_IDS)
            output_format(text, "# %s module", modules[id].name);
        else
            output_format(text, "# <UNKNOWN> module (id %u)", id);
        output_format(text, ": %" PRIu64 " bytes (compressed), ver=%" PRIu32 "\n",
                      header->modules[id].length, header->module_versions[id]);
    }
}

static void print_mounts(struct buffer *text, const struct job_info *job)
{
    buffer_add_text(text, "\n# mounted file systems (mount point and fs type)\n" RULE);

    for (const struct job_mount *mount = job->mounts; mount; mount = mount->next) {
        buffer_add_text(text, "# mount entry:\t");
        escape_line(text, mount->path);
        buffer_add_char(text, '\t');
        escape_line(text, mount->type);
        buffer_add_char(text, '\n');
    }
}

void parse_print_job(struct buffer *text, const struct log_reader *log)
{
    static const char *const methods[] = {"ZLIB", "BZIP2", "NONE"};

    if (log->header.release == 320)
        buffer_add_text(text,
                        "# WARNING: Darshan 3.2.0 wrote this log. That release corrupted the\n"
                        "#          most common accesses and strides of its records, and\n"
                        "#          possibly other counters.\n");

    output_format(text, "# darshan log version: %s\n", log->header.version);
    output_format(text, "# compression method: %s\n", methods[log->header.compression]);
    print_facts(text, &log->job);
    print_regions(text, log);
    print_mounts(text, &log->job);

    if (log->job.end_seconds == 0)
        buffer_add_text(text,
                        "\n# WARNING: the log has no end time, as when a process is killed.\n");
}
