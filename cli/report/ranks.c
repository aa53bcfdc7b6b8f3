/* The lists of ranks and processes, and of the rows that all ranks share.
 *
 * A shared row has the bytes and the time of its slowest and its fastest rank, and of the others
 * only their sum. So each of those is given their mean, and its figures are marked as estimates. */
#include "base/clock.h"
#include "base/names.h"
#include "cli/report/report.h"
#include "joblog/analysis/datasets.h"
#include "stats/schema/process.h"

#include <math.h>

enum { FASTEST, SLOWEST, EXTREMES };

struct shared_row {
    const struct use *use;
    uint64_t id;
    enum layer_id layer;
    uint64_t bytes[DIRECTIONS];
    uint64_t moving_ranks[DIRECTIONS]; /* 0 if the log doesn't say */
    uint64_t ns;
    bool has_extremes;
    struct extreme {
        int64_t rank;
        uint64_t bytes;
        uint64_t ns;
    } extremes[EXTREMES];
};

/* A rank's part in shared rows, and how much of that is only a mean. */
struct share {
    double bytes;
    double seconds;
    double estimated_bytes;
    double estimated_seconds;
};

/* Every rank has the common share. For a rank that some row names, `by_rank` adds a correction. */
struct shares {
    struct share common;
    struct id_table by_rank;
    struct arena memory;
    bool has_failed;
};

bool report_add_shared_row(struct report *report, const struct counted_row *counted)
{
    const struct role_columns *columns = counted->columns;
    const uint64_t *values = counted->row->values;
    struct shared_row row = {counted->use, counted->row->id, counted->row->layer,
                             .ns = roles_ns(counted->totals)};

    for (enum direction way = 0; way < DIRECTIONS; way++) {
        row.bytes[way] = counted->totals[ROLE_BYTES_READ + way];
        row.moving_ranks[way] = role_get(columns, values, ROLE_READING_RANKS + way);
    }
    for (unsigned end = 0; end < EXTREMES; end++)
        row.extremes[end] =
            (struct extreme){(int64_t)role_get(columns, values, ROLE_FASTEST_RANK + end),
                             role_get(columns, values, ROLE_FASTEST_BYTES + end),
                             role_get(columns, values, ROLE_FASTEST_TIME + end)};

    if (row.ns == 0 && roles_bytes(counted->totals) == 0)
        return true;

    row.has_extremes =
        row.extremes[SLOWEST].rank >= 0 && slowest_is_told(row.extremes[SLOWEST].ns, row.ns);
    buffer_add(&report->shared_rows, &row, sizeof row);
    return !report->shared_rows.failed;
}

/* How many ranks a row names: none, only the slowest if that is the fastest too, or both. */
static unsigned named_ranks(const struct shared_row *row)
{
    return row->has_extremes ? 1 + (row->extremes[FASTEST].rank != row->extremes[SLOWEST].rank) : 0;
}

/* As for files, one layer of a stack gives the bytes, and one the time. */
static struct share share_of(const struct shared_row *row, double bytes, double ns, bool is_mean)
{
    double moved = row->use->is_counted ? bytes : 0;
    double seconds = row->use->is_top ? ns / NS_PER_SECOND : 0;

    return (struct share){moved, seconds, is_mean ? moved : 0, is_mean ? seconds : 0};
}

static void add_share(struct share *sum, const struct share *share, double factor)
{
    sum->bytes += factor * share->bytes;
    sum->seconds += factor * share->seconds;
    sum->estimated_bytes += factor * share->estimated_bytes;
    sum->estimated_seconds += factor * share->estimated_seconds;
}

static void share_out(struct shares *shares, const struct shared_row *row, double ranks)
{
    const struct extreme *named = row->extremes + EXTREMES - named_ranks(row);
    double others = ranks - named_ranks(row);
    double bytes = (double)(row->bytes[READING] + row->bytes[WRITING]);
    double ns = (double)row->ns;

    for (const struct extreme *each = named; each < row->extremes + EXTREMES; each++) {
        bytes -= (double)each->bytes;
        ns -= (double)each->ns;
    }

    struct share mean =
        share_of(row, ratio(fmax(bytes, 0), others), ratio(fmax(ns, 0), others), others > 1);

    add_share(&shares->common, &mean, 1);
    for (const struct extreme *each = named; each < row->extremes + EXTREMES; each++) {
        struct share own = share_of(row, (double)each->bytes, (double)each->ns, false);
        struct share *sum =
            id_table_item(&shares->by_rank, (uint64_t)each->rank, &shares->memory, sizeof *sum);

        shares->has_failed |= !sum;
        if (shares->has_failed)
            return;

        add_share(sum, &own, 1);
        add_share(sum, &mean, -1);
    }
}

static void list_shared_row(struct report *report, const struct shared_row *shared)
{
    static const char *const extreme_keys[EXTREMES] = {"fastest", "slowest"};
    json_object *row = json_put_object(NULL, NULL);
    const struct dataset *dataset =
        datasets_find(&report->analysis.usage, shared->id, shared->layer);
    struct buffer path = {0};

    directories_add_path(&path, shared->use->file->entry, NULL);
    json_take_text(row, "path", &path);
    json_put_text(row, "layer", layers[shared->use->layer].title);
    json_put_text(row, "dataset", dataset ? dataset->name : "");
    json_put_count(row, "bytes_read", shared->bytes[READING]);
    json_put_count(row, "bytes_written", shared->bytes[WRITING]);
    json_put_count(row, "readers", shared->moving_ranks[READING]);
    json_put_count(row, "writers", shared->moving_ranks[WRITING]);
    json_put_ns(row, "time", shared->ns);

    for (unsigned end = 0; shared->has_extremes && end < EXTREMES; end++) {
        json_object *extreme = json_put_object(row, extreme_keys[end]);

        json_put_number(extreme, "rank", shared->extremes[end].rank);
        json_put_count(extreme, "bytes", shared->extremes[end].bytes);
        json_put_ns(extreme, "time", shared->extremes[end].ns);
    }
    report_add_row(report, LIST_SHARED, shared->ns, row);
}

/* To the microsecond, since the last digits would not compress. */
static void put_rounded(json_object *row, const char *key, double seconds)
{
    json_put_real(row, key, round(seconds * 1e6) / 1e6);
}

static void put_life(json_object *row, const struct process *process, const struct usage *usage)
{
    json_put_text(row, "name", process->name);
    json_put_text(row, "command", process->command);
    json_put_number(row, "parent", process->parent);
    json_put_count(row, "ending", process->ending);
    json_put_number(row, "status", process->status);

    if (process->start_unix_ns)
        put_rounded(row, "start", usage_seconds_at(usage, process->start_unix_ns));
    if (process->end_unix_ns)
        put_rounded(row, "end", usage_seconds_at(usage, process->end_unix_ns));
    if (process->ending == PROCESS_KILLED)
        json_put_text(row, "signal", signal_name((int)process->status));
}

/* Gives its seconds. An estimate of under a thousandth wouldn't show. */
static double put_share(json_object *row, const struct shares *shares, int64_t rank)
{
    const struct share *own = id_table_get(&shares->by_rank, (uint64_t)rank).pointer;
    struct share share = shares->common;

    if (own)
        add_share(&share, own, 1);

    json_put_real(row, "shared_bytes", round(fmax(share.bytes, 0)));
    put_rounded(row, "shared_time", fmax(share.seconds, 0));
    json_put_flag(row, "are_bytes_estimated", share.estimated_bytes > fmax(share.bytes / 1e3, 0.5));
    json_put_flag(row, "is_time_estimated",
                  share.estimated_seconds > fmax(share.seconds / 1e3, 1e-9));
    return fmax(share.seconds, 0);
}

/* `process` may be NULL. If the list is cut, processes that ended badly stay. */
static void list_process(struct report *report, const struct shares *shares,
                         const struct process *process, const struct worker *worker)
{
    json_object *row = json_put_object(NULL, NULL);
    double seconds = worker->io_seconds;

    json_put_number(row, "rank", process ? process->rank : worker->rank);
    json_put_count(row, "bytes_read", worker->bytes[READING]);
    json_put_count(row, "bytes_written", worker->bytes[WRITING]);
    put_rounded(row, "io_time", worker->io_seconds);
    if (report->shared_rows.size > 0 && worker->team == TEAM_OF_ALL_RANKS)
        seconds += put_share(row, shares, worker->rank);
    if (process)
        put_life(row, process, &report->analysis.usage);
    report_add_row(report, LIST_PROCESSES,
                   process && process->status ? UINT64_MAX : record_ns_of(seconds), row);
}

/* Darshan's logs know a rank without rows of its own only by the number of ranks. */
static void list_other_ranks(struct report *report, const struct shares *shares, int64_t ranks)
{
    const struct usage *usage = &report->analysis.usage;

    for (int64_t rank = 0; usage->processes.size == 0 && rank < MIN(ranks, MOST_ROWS); rank++)
        if (!id_table_get(&usage->workers_by_rank, (uint64_t)rank).pointer)
            list_process(report, shares, NULL, &(struct worker){rank, .team = TEAM_OF_ALL_RANKS});
}

void report_add_ranks(struct report *report)
{
    const struct usage *usage = &report->analysis.usage;
    int64_t ranks = report->analysis.reader.log.job.ranks;
    const struct worker idle = {0};
    struct shares shares = {0};

    BUFFER_EACH (const struct shared_row, row, &report->shared_rows) {
        list_shared_row(report, row);
        share_out(&shares, row, (double)MAX(ranks, 1));
    }

    BUFFER_EACH (struct process *, process, &usage->processes)
        list_process(report, &shares, *process, (*process)->worker ? (*process)->worker : &idle);
    BUFFER_EACH (struct worker *, worker, &usage->workers)
        if (!(*worker)->process)
            list_process(report, &shares, NULL, *worker);
    if (usage->files.size > 0)
        list_other_ranks(report, &shares, ranks);

    report->row_text.failed |= shares.has_failed;
    id_table_free(&shares.by_rank);
    arena_free(&shares.memory);
}
