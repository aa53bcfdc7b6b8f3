/* Rules on the size, order and repetition of reads and writes. */
#include "joblog/analysis/rules/rule.h"

#include "base/clock.h"
#include "base/human.h"

#include <math.h>

enum { MANY_CALLS = 16, MANY_PASSES = 3, AMPLE_BUFFER = 8000, MEDIUM_CALL = 100 * KIB };

/* A small write that takes this long did more than copy its bytes. */
enum { DISK_NS = 20000 };

/* Bytes a second, which buffered streams beat. */
static const double stream_rate = 100.0 * MIB;

/* A file that MPI-IO only writes has no other cause for reads. */
static void charge_sieving(struct file_bill *bill)
{
    const struct use *mpiio = file_use(bill->file, LAYER_MPIIO);
    const uint64_t *totals = bill->totals;

    if (bill->is_stream || !mpiio || use_total(mpiio, ROLE_READ_CALLS) > 0 ||
        totals[ROLE_WRITE_CALLS] == 0 || totals[ROLE_READ_CALLS] < totals[ROLE_WRITE_CALLS] / 2)
        return;

    uint64_t asked = use_total(mpiio, ROLE_BYTES_WRITTEN);
    uint64_t extra = excess(totals[ROLE_BYTES_WRITTEN], asked);
    double seconds = take(&bill->flows[READING], 1) +
                     take(&bill->flows[WRITING], ratio((double)extra, (double)(asked + extra)));

    charge_file(bill, seconds, totals[ROLE_READ_CALLS], extra);
}

static const struct rule data_sieving = {
    .name = "data-sieving",
    .message = "MPI-IO rereads and rewrites the gaps between the pieces written",
    .cause = "MPI-IO's data sieving",
    .evidence = "%c reads of %p file%s were not asked for, nor were %b of the bytes written.",
    .advice = "Write contiguous pieces, or set the hint romio_ds_write to disable and compare.",
    .least_calls = 100,
    .calls = CALLS(READ) | CALLS(WRITE),
    .charge_file = charge_sieving,
};

/* Of calls at random offsets, half jump far back, and the other half skip ahead. A scan that steps
 * back a little, or that begins again and again, does only one of the two. */
static bool is_in_random_order(const uint64_t *totals, enum direction way)
{
    double calls = (double)totals[ROLE_READ_CALLS + way];
    double forward = (double)totals[ROLE_FORWARD_READS + way];
    double skips = forward - (double)totals[ROLE_CONSECUTIVE_READS + way];
    double jumps =
        calls - forward - (double)totals[ROLE_STEP_BACK_READS + way] - (double)real_opens(totals);

    return jumps >= calls / 4 && skips >= jumps / 4;
}

static void charge_random_calls(struct file_bill *bill)
{
    for (enum direction way = 0; way < DIRECTIONS; way++) {
        uint64_t calls = bill->totals[ROLE_READ_CALLS + way];
        uint64_t bytes = bill->totals[ROLE_BYTES_READ + way];

        if (bill->is_stream || bill->is_explained[way] || calls < MANY_CALLS ||
            !is_in_random_order(bill->totals, way) || bytes / calls >= MIB / 4 ||
            !has_offsets(bill->use) ||
            bill->totals[ROLE_LAST_BYTE_READ + way] / MANY_CALLS < bytes / calls)
            continue;

        charge_file(bill, take_flow(bill, way, share_of_calls(bill, way, (double)calls)), calls,
                    bytes);
        bill->is_explained[way] = true;
    }
}

static const struct rule random_access = {
    .name = "random-access",
    .message = "Small reads or writes in random order",
    .cause = "small calls in random order",
    .evidence = "%c calls of %e each jumped back and forth in %p file%s.",
    .advice = "Sort the accesses by offset, shuffle larger blocks, or hold the file in memory.",
    .least_calls = 500,
    .calls = CALLS(READ) | CALLS(WRITE),
    .largest_call = MIB / 4,
    .charge_file = charge_random_calls,
};

/* No log has the flags of an open. A mean alone may come of a few long stalls. */
static bool waits_for_the_disk(const struct file_bill *bill)
{
    const uint64_t *totals = bill->totals;

    return !bill->file->is_remote && totals[ROLE_SYNCS] < MANY_SYNCS &&
           bill->usage->median_write_ns >= DISK_NS &&
           totals[ROLE_WRITE_TIME] / DISK_NS >= totals[ROLE_WRITE_CALLS] &&
           totals[ROLE_SMALL_WRITES] >= totals[ROLE_WRITE_CALLS] / 10 * 9;
}

static uint64_t small_calls(const struct file_bill *bill, enum direction way)
{
    if (bill->is_stream)
        return bill->totals[ROLE_READ_CALLS + way];
    return bill->totals[ROLE_SMALL_READS + way] +
           (bill->file->is_remote ? bill->totals[ROLE_MEDIUM_READS + way] : 0);
}

/* The log doesn't tell how a stream was buffered, but its flushes and its rate do. */
static double share_of_small_calls(const struct file_bill *bill, enum direction way)
{
    uint64_t calls = bill->totals[ROLE_READ_CALLS + way];
    uint64_t bytes = bill->totals[ROLE_BYTES_READ + way];
    uint64_t small = small_calls(bill, way);
    uint64_t forced = 2 * real_opens(bill->totals);

    if (small < forced + MANY_CALLS / 4 || calls == 0)
        return 0;

    /* Languages' own buffers have this size, which is enough for the page cache. */
    if (!bill->file->is_remote && bytes / calls >= AMPLE_BUFFER && small == calls &&
        (way == READING || !waits_for_the_disk(bill)))
        return 0;

    if (!bill->is_stream ||
        (way == WRITING && bill->totals[ROLE_SYNCS] > forced + bytes / STREAM_BUFFER))
        return share_of_calls(bill, way, (double)small);
    if (bytes / calls >= STREAM_BUFFER || strcmp(bill->file->path, "<STDIN>") == 0)
        return 0;

    /* A stream with more calls than the whole job passed to the kernel had a buffer. */
    if (bill->usage->kernel_transfers && calls / 2 > bill->usage->kernel_transfers)
        return 0;
    return 1 - ratio((double)bytes / stream_rate * NS_PER_SECOND,
                     (double)bill->totals[ROLE_READ_TIME + way]);
}

/* Ranks that each read a file once, side by side, take no longer than one pass does. Passes that
 * the page cache served cost only what they took. */
static double share_of_repeats(const struct file_bill *bill, enum direction way)
{
    uint64_t new_bytes = way == READING ? bill->totals[ROLE_BYTES_WRITTEN] : 0;
    double once = fmax((double)new_bytes, (double)use_extent(bill->use));
    double passes = (double)bill->totals[ROLE_BYTES_READ + way] / once * bill->in_turn;
    double first = 0;

    if (passes < MANY_PASSES - 0.5 || !has_offsets(bill->use))
        return 0;
    if (way == READING && bill->usage->knows_rereads)
        first = ratio((double)bill->use->first_pass_ns, (double)bill->totals[ROLE_READ_TIME]);
    return 1 - fmax(first, 1 / passes);
}

/* Small calls go to the first of the next five rules that asks for them. Where they are also
 * repeated, the cure that saves more gets its whole share, and the other its share of the rest. */
static void charge_small_calls(struct file_bill *bill, enum direction way)
{
    if (bill->is_explained[way] || bill->has_small_calls_rule[way])
        return;

    double small = fmax(share_of_small_calls(bill, way), 0);
    double repeated = share_of_repeats(bill, way);

    if (repeated > small)
        small = bill->share_after_repeats[way] = small * (1 - repeated);
    charge_file(bill, take_flow(bill, way, small), small_calls(bill, way),
                bill->totals[ROLE_BYTES_READ + way]);
    bill->has_small_calls_rule[way] = true;
}

static void charge_stream_calls(struct file_bill *bill)
{
    for (enum direction way = 0; bill->is_stream && way < DIRECTIONS; way++)
        charge_small_calls(bill, way);
}

static const struct rule small_stdio_calls = {
    .name = "small-stdio-calls",
    .message = "Small stdio writes or reads, flushed often or unbuffered",
    .cause = "flushing streams too often",
    .evidence = "%c calls on %p stream%s moved %e each.",
    .advice = "Flush less (fflush, std::endl), and give the stream a 1 MiB buffer with setvbuf.",
    .least_calls = 500,
    .calls = CALLS(READ) | CALLS(WRITE),
    .largest_call = MEDIUM_CALL,
    .charge_file = charge_stream_calls,
};

/* Whether MPI-IO cut each of its calls into many. */
static bool is_cut_up(const struct file *file, enum direction way)
{
    enum { MANY_PIECES = 8 };
    const struct use *mpiio = file ? file_use(file, LAYER_MPIIO) : NULL;
    const struct use *posix = file ? file_use(file, LAYER_POSIX) : NULL;

    return mpiio && posix && use_total(mpiio, ROLE_READ_CALLS + way) > 0 &&
           use_total(posix, ROLE_READ_CALLS + way) / MANY_PIECES >=
               use_total(mpiio, ROLE_READ_CALLS + way);
}

static bool has_cut_collectives(const struct file *file, enum direction way)
{
    return is_cut_up(file, way) &&
           use_total(file_use(file, LAYER_MPIIO), ROLE_COLLECTIVE_READS + way) > 0;
}

/* What MPI-IO adds to each small independent call is a cost of making them. */
static void charge_independent_calls(struct file_bill *bill)
{
    const struct use *mpiio = bill->is_stream ? NULL : file_use(bill->file, LAYER_MPIIO);

    if (!mpiio || mpiio->users < 2)
        return;

    for (enum direction way = 0; way < DIRECTIONS; way++)
        if (use_total(mpiio, ROLE_COLLECTIVE_READS + way) <
                use_total(mpiio, ROLE_READ_CALLS + way) / 2 &&
            !has_cut_collectives(bill->file, way))
            charge_small_calls(bill, way);

    if (bill->account->last == bill->file &&
        roles_collective_calls(USE_TOTALS(mpiio)) < transfers(USE_TOTALS(mpiio)) / 2)
        charge_file(bill, take(&bill->above[LAYER_MPIIO], 1), 0, 0);
}

/* Open MPI doesn't gather a nonblocking collective call, and a log can't tell one from another. */
static const char *advise_on_independent_calls(const struct account *account)
{
    if (is_cut_up(account->costliest, READING) || is_cut_up(account->costliest, WRITING))
        return "Use blocking collective calls, which gather the pieces; in Open MPI, try each "
               "fcoll.";
    return NULL;
}

static const struct rule small_independent_calls = {
    .name = "small-independent-calls",
    .message = "Small independent MPI-IO writes or reads",
    .cause = "small independent calls",
    .evidence = "%c small calls moved %b in %p shared file%s.",
    .advice =
        "Move more in each call. Collective calls may help or harm: compare with iotree diff.",
    .least_calls = 500,
    .calls = CALLS(READ) | CALLS(WRITE) | CALLS(LIBRARY),
    .largest_call = MEDIUM_CALL,
    .charge_file = charge_independent_calls,
    .advise = advise_on_independent_calls,
};

static void charge_synchronous_writes(struct file_bill *bill)
{
    if (waits_for_the_disk(bill) && !has_cut_collectives(bill->file, WRITING))
        charge_small_calls(bill, WRITING);
}

static const struct rule synchronous_writes = {
    .name = "synchronous-writes",
    .message = "Small writes that each sync, or wait for the disk",
    .cause = "small writes waiting for disk",
    .evidence = "%c small writes to %p file%s took %t each, which is too long for the page cache.",
    .advice =
        "Open without O_SYNC, O_DSYNC and O_DIRECT and call fsync once, or write larger blocks.",
    .least_calls = 100,
    .calls = CALLS(WRITE),
    .largest_call = MEDIUM_CALL,
    .charge_file = charge_synchronous_writes,
};

static void charge_other_small_calls(struct file_bill *bill)
{
    charge_small_calls(bill, bill->account->rule->way);
}

static void explain_pieces(struct buffer *out, const struct account *account)
{
    enum direction way = account->rule->way;

    if (!has_cut_collectives(account->costliest, way))
        return;

    const struct use *mpiio = file_use(account->costliest, LAYER_MPIIO);
    uint64_t calls = use_total(mpiio, ROLE_COLLECTIVE_READS + way);

    buffer_format(out, " MPI-IO made them out of %s collective call%s, which it didn't gather.",
                  human_count(calls).text, human_plural(calls, "s"));
}

static const char *advise_on_pieces(const struct account *account)
{
    if (!has_cut_collectives(account->costliest, account->rule->way))
        return NULL;
    return "In Open MPI, choose another fcoll (--mca fcoll vulcan); in ROMIO, enable the hints "
           "romio_cb_read and romio_cb_write.";
}

static const struct rule small_reads = {
    .name = "small-reads",
    .message = "Small reads",
    .cause = "reading in small pieces",
    .evidence = "%c small reads of %p file%s, which gave %b in all.",
    .advice = "Read 1 MiB or more at a time, or put a buffer in front of the file.",
    .least_calls = 500,
    .way = READING,
    .calls = CALLS(READ),
    .largest_call = MEDIUM_CALL,
    .charge_file = charge_other_small_calls,
    .explain = explain_pieces,
    .advise = advise_on_pieces,
};

static const struct rule small_writes = {
    .name = "small-writes",
    .message = "Small writes",
    .cause = "writing in small pieces",
    .evidence = "%c small writes to %p file%s, %b in all.",
    .advice = "Collect 1 MiB or more for each write, or put a buffer in front of the file.",
    .least_calls = 500,
    .way = WRITING,
    .calls = CALLS(WRITE),
    .largest_call = MEDIUM_CALL,
    .charge_file = charge_other_small_calls,
    .explain = explain_pieces,
    .advise = advise_on_pieces,
};

static void charge_repeats(struct file_bill *bill)
{
    enum direction way = bill->account->rule->way;
    double share = share_of_repeats(bill, way) / (1 - bill->share_after_repeats[way]);

    if (!bill->is_explained[way])
        charge_file(bill, take_flow(bill, way, share), bill->totals[ROLE_READ_CALLS + way],
                    bill->totals[ROLE_BYTES_READ + way]);
}

static void explain_passes(struct buffer *out, const struct account *account)
{
    enum direction way = account->rule->way;
    const struct use *most = account->costliest->uses;

    EACH_USE (use, account->costliest)
        if (has_offsets(use) && (!has_offsets(most) || use_total(use, ROLE_BYTES_READ + way) >
                                                           use_total(most, ROLE_BYTES_READ + way)))
            most = use;

    buffer_format(out, "The costliest, of %s, was %s %.0f times over.",
                  human_bytes(use_extent(most)).text, way == READING ? "read" : "written",
                  (double)use_total(most, ROLE_BYTES_READ + way) / (double)use_extent(most));
}

static const struct rule rereading = {
    .name = "rereading",
    .message = "Rereading the same data",
    .cause = "rereading the same data",
    .evidence = "%b came from %p file%s. ",
    .advice = "Read it once, and keep it in memory or share it between processes.",
    .least_calls = 3,
    .way = READING,
    .calls = CALLS(READ),
    .charge_file = charge_repeats,
    .explain = explain_passes,
};

static const struct rule rewriting = {
    .name = "rewriting",
    .message = "Rewriting the same data",
    .cause = "rewriting the same data",
    .evidence = "%b went into %p file%s. ",
    .advice = "Write only what changed, and less often; in HDF5 and netCDF, turn fill values off.",
    .least_calls = 3,
    .way = WRITING,
    .calls = CALLS(WRITE),
    .charge_file = charge_repeats,
    .explain = explain_passes,
};

const struct rule *const transfer_rules[] = {
    &data_sieving,       &random_access, &small_stdio_calls, &small_independent_calls,
    &synchronous_writes, &small_reads,   &small_writes,      &rereading,
    &rewriting,          NULL,
};
