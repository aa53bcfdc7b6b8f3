/* Rules on the way that ranks and layers shared a file. */
#include "joblog/analysis/rules/rule.h"

#include "base/clock.h"
#include "base/human.h"

#include <inttypes.h>

/* Ranks take turns at a block that two of them write to, which is two blocks of each call. */
static void charge_misalignment(struct file_bill *bill)
{
    const uint64_t *totals = bill->totals;
    double share = ratio((double)totals[ROLE_MISALIGNED], (double)transfers(totals));
    double blocks = ratio((double)totals[ROLE_BYTES_WRITTEN],
                          (double)totals[ROLE_WRITE_CALLS] * (double)totals[ROLE_ALIGNMENT]);

    if (bill->file->is_remote && bill->use->users > 1 && totals[ROLE_ALIGNMENT] > 0 && share >= 0.5)
        charge_file(bill, take_flow(bill, WRITING, share / (2 + blocks)), totals[ROLE_MISALIGNED],
                    0);
}

static const struct rule misaligned_writes = {
    .name = "misaligned-writes",
    .message = "Ranks writing to the same blocks",
    .cause = "ranks sharing the same blocks",
    .evidence = "%c calls on %p shared file%s began inside a block.",
    .advice = "Start each rank's data at a multiple of the stripe size (H5Pset_alignment in HDF5).",
    .least_calls = 100,
    .calls = CALLS(WRITE),
    .charge_file = charge_misalignment,
};

/* A layer's own time is known only if the layers beneath have all of its bytes. */
static void charge_layer(struct file_bill *bill)
{
    enum layer_id layer = bill->account->rule->layer;
    const struct use *use = file_use(bill->file, layer);

    if (use && use->is_seen_beneath)
        charge_file(bill, take(&bill->above[layer], 1), transfers(USE_TOTALS(use)),
                    layer == LAYER_MPIIO ? roles_collective_calls(USE_TOTALS(use))
                                         : roles_bytes(USE_TOTALS(use)));
}

static const struct rule mpiio_overhead = {
    .name = "mpiio-overhead",
    .message = "Time inside MPI-IO: exchanging data, or waiting for locks",
    .cause = "MPI-IO's own work",
    .evidence = "%c reads and writes, %n of them collective, spent this long outside POSIX calls.",
    .advice = "Make fewer, larger calls; switch between collective and independent; tune cb_nodes.",
    .least_calls = 100,
    .layer = LAYER_MPIIO,
    .calls = CALLS(LIBRARY),
    .charge_file = charge_layer,
};

static const struct rule hdf5_overhead = {
    .name = "hdf5-overhead",
    .message = "Time inside HDF5: selections, conversion, filters and metadata",
    .cause = "HDF5's own work",
    .evidence = "%c transfers of %e each spent this long outside the layers beneath.",
    .advice = "Move whole chunks in fewer calls, enlarge the chunk cache, or use a cheaper filter.",
    .least_calls = 100,
    .layer = LAYER_H5F,
    .calls = CALLS(LIBRARY),
    .charge_file = charge_layer,
};

static const struct rule pnetcdf_overhead = {
    .name = "pnetcdf-overhead",
    .message = "Time inside PnetCDF",
    .cause = "PnetCDF's own work",
    .evidence = "%c transfers of %e each spent this long outside the layers beneath.",
    .advice =
        "Post nonblocking calls and end them with one ncmpi_wait_all; enter define mode once.",
    .least_calls = 100,
    .layer = LAYER_PNETCDF_FILE,
    .calls = CALLS(LIBRARY),
    .charge_file = charge_layer,
};

/* Of the ranks of a shared row; for any other, of the job's workers. */
static struct team_balance balance_of(const struct usage *usage, const struct use *use)
{
    double users = (double)use->users;

    if (!use->is_shared || use->ranks->shared_ns == 0)
        return usage->balance;
    return (struct team_balance){use->users,
                                 use->slowest_rank,
                                 (double)use->slowest_ns / NS_PER_SECOND,
                                 (double)roles_ns(USE_TOTALS(use)) / NS_PER_SECOND / users,
                                 use->slowest_bytes,
                                 (double)roles_bytes(USE_TOTALS(use)) / users};
}

/* It goes by the top layer, since beneath that, aggregators are meant to do the others' work. Time
 * alone is uneven by chance, unless the gap is wide and long. */
static void charge_waiting(struct file_bill *bill)
{
    struct team_balance team = balance_of(bill->usage, bill->top);
    double count = (double)team.workers;

    if (team.workers < 2 || team.busiest_seconds <= 0)
        return;

    double others_bytes = (team.mean_bytes * count - (double)team.busiest_bytes) / (count - 1);
    double others_seconds = (team.mean_seconds * count - team.busiest_seconds) / (count - 1);
    bool has_more_work = (double)team.busiest_bytes > 2 * others_bytes;
    bool is_slower =
        team.busiest_seconds >= 2 * others_seconds && team.busiest_seconds >= others_seconds + 1;
    double share = has_more_work || is_slower ? 1 - team.mean_seconds / team.busiest_seconds : 0;

    charge_file(bill, take_lowest_layer(bill, share) + take(&bill->above[LAYER_MPIIO], share), 0,
                0);
}

static void explain_balance(struct buffer *out, const struct account *account)
{
    const struct file *file = account->costliest;
    const struct use *costliest = NULL;

    EACH_USE (use, file)
        if (use->is_top && (!costliest || use->wall > costliest->wall))
            costliest = use;

    struct team_balance team =
        costliest ? balance_of(account->usage, costliest) : account->usage->balance;

    const struct worker *worker =
        id_table_get(&account->usage->workers_by_rank, (uint64_t)team.busiest_rank).pointer;

    if (worker && worker->process && worker->team != TEAM_OF_ALL_RANKS)
        buffer_format(out, "Process %" PRId64 ", the slowest of %s,", worker->process->pid,
                      human_count(team.workers).text);
    else if (team.busiest_rank >= 0)
        buffer_format(out, "Rank %" PRId64 ", the slowest of %s,", team.busiest_rank,
                      human_count(team.workers).text);
    else
        buffer_format(out, "The slowest of %s", human_count(team.workers).text);

    buffer_format(out, " took %s for %s; the mean is %s for %s.",
                  human_seconds(team.busiest_seconds).text, human_bytes(team.busiest_bytes).text,
                  human_seconds(team.mean_seconds).text,
                  human_bytes((uint64_t)team.mean_bytes).text);
}

static const struct rule stragglers = {
    .name = "stragglers",
    .message = "Imbalance: one process does most of the I/O, or is slowest at it",
    .cause = "imbalance between processes",
    .evidence = "",
    .advice =
        "Spread the data evenly. If it is even already, look for a slow node or storage target.",
    .calls = ANY_CALLS,
    .charge_file = charge_waiting,
    .explain = explain_balance,
};

const struct rule *const parallel_rules[] = {
    &misaligned_writes, &mpiio_overhead, &hdf5_overhead, &pnetcdf_overhead, &stragglers, NULL,
};
