#include "cli/human.h"
#include "cli/output.h"
#include "cli/summary/forms.h"

#include <stdio.h>
#include <stdlib.h>

#define COLUMNS "%9s %5s %9s %6s %9s %9s  %-23s  "

/* A line of the table's text. */
struct row {
    double io_seconds;
    size_t start;
    size_t size;
};

void summary_table_add(struct summary_table *table, const struct summary *summary)
{
    const struct findings *findings = &summary->findings;
    const struct profile *profile = &summary->profile;
    const uint64_t *traffic = profile->files.root->values;
    uint64_t processes = profile->processes.total;
    struct row row = {findings->io_seconds, table->text.size, 0};
    char share[sizeof "100%"];

    snprintf(share, sizeof share, "%.0f%%", 100 * usage_io_share(&profile->usage));
    output_format(&table->text, COLUMNS, human_seconds(row.io_seconds).text, share,
                  human_seconds(job_info_run_seconds(&summary->log.job)).text,
                  human_count(processes ? processes : (uint64_t)summary->log.job.ranks).text,
                  human_bytes(traffic[TRAFFIC_BYTES_READ]).text,
                  human_bytes(traffic[TRAFFIC_BYTES_WRITTEN]).text,
                  findings->count ? findings->list->rule : "-");
    human_add_path(&table->text, summary->path, SIZE_MAX);
    buffer_add_char(&table->text, '\n');

    row.size = table->text.size - row.start;
    buffer_add(&table->rows, &row, sizeof row);
}

static int by_io_time(const void *a, const void *b)
{
    const struct row *x = a;
    const struct row *y = b;

    if (x->io_seconds != y->io_seconds)
        return x->io_seconds > y->io_seconds ? -1 : 1;
    return (x->start > y->start) - (x->start < y->start);
}

void summary_table_finish(struct summary_table *table, struct buffer *text)
{
    struct row *rows = (struct row *)table->rows.bytes;
    size_t count = table->rows.size / sizeof *rows;

    text->failed |= table->rows.failed || table->text.failed;
    if (count > 0 && !text->failed) {
        qsort(rows, count, sizeof *rows, by_io_time);
        output_format(text, COLUMNS "log\n", "I/O time", "share", "run", "procs", "read", "written",
                      "first finding");
        for (size_t i = 0; i < count; i++)
            buffer_add(text, table->text.bytes + rows[i].start, rows[i].size);
    }

    buffer_free(&table->rows);
    buffer_free(&table->text);
}
