#include "cli/parse/sums.h"

#include "cli/output.h"
#include "joblog/darshan/summary_record.h"

#include <inttypes.h>

#define DOTS "# ...........................\n"

static void print_total(struct buffer *text, const struct record *total)
{
    const struct module *module = total->module;

    output_format(text, "\n# The counters of all %s records together.\n\n", module->name);

    for (uint32_t i = 0; i < module_columns(module); i++) {
        output_format(text, "total_%s: ", module->cls->counters[i].name);
        if (module_column_is_real(module, i))
            output_real(text, total->columns[i].real);
        else
            buffer_add_signed(text, total->columns[i].integer);
        buffer_add_char(text, '\n');
    }
}

static void print_category(struct buffer *text, const char *name, struct category_totals totals)
{
    output_format(text, "# %s: %" PRId64 " %" PRId64 " %" PRId64 "\n", name, totals.files,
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
    output_format(text, "\n# performance\n# -----------\n# total_bytes: %" PRId64 "\n",
                  metrics->bytes);

    buffer_add_text(text, "#\n# I/O timing for unique files (seconds):\n" DOTS);
    output_format(text, "# unique files: slowest_rank_io_time: %f\n", metrics->slowest_io_time);
    output_format(text, "# unique files: slowest_rank_meta_only_time: %f\n",
                  metrics->slowest_meta_time);
    output_format(text, "# unique files: slowest_rank_rw_only_time: %f\n",
                  metrics->slowest_rw_time);
    output_format(text, "# unique files: slowest_rank: %" PRId64 "\n", metrics->slowest_rank);

    buffer_add_text(text, "#\n# I/O timing for shared files (seconds):\n" DOTS);
    output_format(text, "# shared files: time_by_slowest: %f\n", metrics->shared_time);

    buffer_add_text(text, "#\n# Both times together, and the bytes moved in that time:\n" DOTS);
    output_format(text, "# agg_time_by_slowest: %f # seconds\n", metrics->time);
    output_format(text, "# agg_perf_by_slowest: %f # MiB/s\n", metrics->mib_per_second);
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
