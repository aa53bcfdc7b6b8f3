/* The blocks that scripts read by their keys, which therefore keep darshan-parser's spelling and
 * order: the job with its regions and mounts, and the sums of --total, --file and --perf. */
#include "base/escape.h"
#include "cli/output.h"
#include "cli/parse/parts.h"
#include "joblog/darshan/accumulator.h"
#include "joblog/darshan/reader.h"

#include <inttypes.h>

#define RULE "# -------------------------------------------------------\n"

static void print_time(struct buffer *text, const char *key, int64_t seconds)
{
    buffer_format(text, "# %s: %" PRId64 "\n# %s_asci: %s\n", key, seconds, key,
                  human_moment(seconds, "%a %b %e %H:%M:%S %Y", "unknown").text);
}

static void print_facts(struct buffer *text, const struct job_info *job)
{
    buffer_add_text(text, "# exe: ");
    escape_line(text, job->command);
    buffer_format(text, "\n# uid: %" PRId64 "\n# jobid: %" PRId64 "\n", job->uid, job->id);
    print_time(text, "start_time", job->start_seconds);
    print_time(text, "end_time", job->end_seconds);
    buffer_format(text, "# nprocs: %" PRId64 "\n", job->ranks);
    buffer_format(text, "# run time: %.4f\n", job_info_run_seconds(job));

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
    buffer_format(text, "# header: %d bytes (uncompressed)\n", LOG_HEADER_SIZE);
    buffer_format(text, "# job data: %" PRIu64 " bytes (compressed)\n", log->job_extent.length);
    buffer_format(text, "# record table: %" PRIu64 " bytes (compressed)\n", header->names.length);

    for (unsigned id = 0; id < LOG_SLOTS; id++) {
        if (!log_has_module(log, id) && !log_module_is_partial(log, id))
            continue;

        if (id < MODULE_IDS)
            buffer_format(text, "# %s module", modules[id].name);
        else
            buffer_format(text, "# <UNKNOWN> module (id %u)", id);
        buffer_format(text, ": %" PRIu64 " bytes (compressed), ver=%" PRIu32 "\n",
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

    buffer_format(text, "# darshan log version: %s\n", log->header.version);
    buffer_format(text, "# compression method: %s\n", methods[log->header.compression]);
    print_facts(text, &log->job);
    print_regions(text, log);
    print_mounts(text, &log->job);

    if (log->job.end_seconds == 0)
        buffer_add_text(text,
                        "\n# WARNING: the log has no end time, as when a process is killed.\n");
}

#define DOTS "# ...........................\n"

static void print_total(struct buffer *text, const struct record *total)
{
    const struct module *module = total->module;

    buffer_format(text, "\n# The counters of all %s records together.\n\n", module->name);

    for (uint32_t i = 0; i < module_columns(module); i++) {
        buffer_format(text, "total_%s: ", module->cls->counters[i].name);
        if (module_column_is_real(module, i))
            output_real(text, total->columns[i].real);
        else
            buffer_add_signed(text, total->columns[i].integer);
        buffer_add_char(text, '\n');
    }
}

static void print_category(struct buffer *text, const char *name, struct category_totals totals)
{
    buffer_format(text, "# %s: %" PRId64 " %" PRId64 " %" PRId64 "\n", name, totals.files,
                  wrapping_sum(totals.bytes_read, totals.bytes_written), totals.highest_offset);
}

static void print_files(struct buffer *text, const struct category_totals *categories)
{
    const struct category_totals *partly = &categories[FILES_PARTLY_SHARED];
    struct category_totals shared = categories[FILES_SHARED];

    shared.files += partly->files;
    shared.bytes_read = wrapping_sum(shared.bytes_read, partly->bytes_read);
    shared.bytes_written = wrapping_sum(shared.bytes_written, partly->bytes_written);
    shared.highest_offset = wrapping_sum(shared.highest_offset, partly->highest_offset);

    buffer_add_text(
        text, "\n# Total file counts\n# -----\n"
              "# For each kind of file, how many there are, the bytes that they moved and\n"
              "# their highest offset. One rank used a unique file, and several a shared one.\n"
              "\n# <file_type> <file_count> <total_bytes> <max_byte_offset>\n");
    print_category(text, "total", categories[FILES_ALL]);
    print_category(text, "read_only", categories[FILES_READ_ONLY]);
    print_category(text, "write_only", categories[FILES_WRITE_ONLY]);
    print_category(text, "read_write", categories[FILES_READ_WRITE]);
    print_category(text, "unique", categories[FILES_UNIQUE]);
    print_category(text, "shared", shared);
}

static void print_performance(struct buffer *text, const struct derived_metrics *metrics)
{
    buffer_format(text, "\n# performance\n# -----------\n# total_bytes: %" PRId64 "\n",
                  metrics->bytes);

    buffer_add_text(text, "#\n# I/O timing for unique files (seconds):\n" DOTS);
    buffer_format(text, "# unique files: slowest_rank_io_time: %f\n", metrics->slowest_io_time);
    buffer_format(text, "# unique files: slowest_rank_meta_only_time: %f\n",
                  metrics->slowest_meta_time);
    buffer_format(text, "# unique files: slowest_rank_rw_only_time: %f\n",
                  metrics->slowest_rw_time);
    buffer_format(text, "# unique files: slowest_rank: %" PRId64 "\n", metrics->slowest_rank);

    buffer_add_text(text, "#\n# I/O timing for shared files (seconds):\n" DOTS);
    buffer_format(text, "# shared files: time_by_slowest: %f\n", metrics->shared_time);

    buffer_add_text(text, "#\n# Both times together, and the bytes moved in that time:\n" DOTS);
    buffer_format(text, "# agg_time_by_slowest: %f # seconds\n", metrics->time);
    buffer_format(text, "# agg_perf_by_slowest: %f # MiB/s\n", metrics->mib_per_second);
}

void parse_print_sums(struct parsing *parsing, const struct accumulator *accumulator)
{
    struct derived_metrics metrics;
    struct record total;

    accumulator_emit(accumulator, &metrics, &total);
    if (parsing->parts & PARSE_TOTAL)
        print_total(&parsing->text, &total);
    if (parsing->parts & PARSE_FILE)
        print_files(&parsing->text, metrics.categories);
    if (parsing->parts & PARSE_PERF)
        print_performance(&parsing->text, &metrics);
}
