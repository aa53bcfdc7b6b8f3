/* Charges the time of a file's POSIX or stdio calls. Causes come before their symptoms: each takes
 * its share of what the earlier ones left. */
#include "analysis/ledger.h"

#include "os/clock.h"
#include "schema/process.h"

#include <math.h>

enum { KIB = 1024, MIB = 1024 * KIB };
enum { MANY_OPENS = 16, MANY_SYNCS = 8, MANY_CALLS = 16, MANY_PASSES = 3 };
enum { BYTES_WORTH_A_SYNC = 4 * MIB, STREAM_BUFFER = 4 * KIB };

/* Bytes a second. No larger call is expected to beat the first, and buffered streams beat the
 * second. */
static const double memory_rate = 4.0 * KIB * MIB;
static const double stream_rate = 100.0 * MIB;

/* How long calls take beside each other, where only their total is known. An open has its close. */
static const double open_cost = 6, stat_cost = 3, seek_cost = 1, rename_cost = 12, sync_cost = 20;

/* The wall seconds that are not charged yet. */
struct bill {
    struct ledger *ledger;
    const struct file_use *file;
    const struct layer_use *use;
    bool is_stream;
    double seconds_per_ns;
    double flows[FLOWS];
    double opening;
    double seeking;
    double renaming;
    double moving; /* in syncs that are needed */
};

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

static double take(double *left, double share)
{
    double taken = *left * fmax(0, fmin(share, 1));

    *left -= taken;
    return taken;
}

static void charge(const struct bill *bill, enum rule_id rule, double seconds, uint64_t calls,
                   uint64_t amount)
{
    ledger_charge_file(bill->ledger, rule, bill->file,
                       (struct charge){.seconds = seconds, .calls = calls, .amount = amount});
}

static uint64_t opens_of(const struct layer_use *use)
{
    return use->opens > use->copies ? use->opens - use->copies : 0;
}

static bool is_folded(const struct file_use *file)
{
    const char *slash = strrchr(file->path, '/');

    return slash && strcmp(slash + 1, OVERFLOW_RECORD_NAME) == 0;
}

/* Whether its offsets mean anything: not so for a standard stream, or many files in one record. */
static bool is_one_file(const struct file_use *file)
{
    return file->path[0] != '<' && !is_folded(file);
}

static double small_file_size(const struct file_use *file)
{
    return file->folder->is_remote ? MIB : 128 * KIB;
}

/* The bytes that take as long to move as a call takes to make. */
static double bytes_worth_a_call(const struct file_use *file)
{
    return file->folder->is_remote ? 512 * KIB : 32 * KIB;
}

static bool moves_little_for_each_open(const struct file_use *file, const struct layer_use *use)
{
    return (double)use_bytes(use) < small_file_size(file) * (double)opens_of(use);
}

uint64_t small_files_in(const struct file_use *file)
{
    uint64_t count = 0;

    for (enum use_layer layer = USE_POSIX; layer <= USE_STDIO; layer++) {
        const struct layer_use *use = file->layers[layer];

        if (!use || opens_of(use) == 0 || file->is_listed)
            continue;
        if (!moves_little_for_each_open(file, use) ||
            (!is_folded(file) && (double)use_extent(use) > small_file_size(file)))
            return 0;
        count = is_folded(file) ? count + opens_of(use) : 1;
    }

    return count;
}

/* Of a flow's calls, those that reached the kernel, or at least these. */
static double kernel_calls(const struct bill *bill, enum flow_direction way)
{
    const struct flow *flow = &bill->use->flows[way];
    double flushes = way == FLOW_WRITE ? (double)bill->use->syncs : 0;

    if (!bill->is_stream)
        return (double)flow->calls;
    return fmin((double)flow->calls, fmax(flushes, (double)flow->bytes / STREAM_BUFFER));
}

/* The share of a flow's time that this many of its calls take by being made at all. */
static double share_of_calls(const struct bill *bill, enum flow_direction way, double calls)
{
    const struct flow *flow = &bill->use->flows[way];
    double all = fmax(kernel_calls(bill, way), 1);
    double moving = (double)flow->bytes / memory_rate * NS_PER_SECOND;

    return fmin(fmin(calls, all) / (all + (double)flow->bytes / bytes_worth_a_call(bill->file)),
                1 - ratio(moving, (double)flow->ns));
}

/* Languages stat a file once or twice as they open it. */
static void split_metadata(struct bill *bill)
{
    const struct layer_use *use = bill->use;
    uint64_t usual = 2 * opens_of(use) < use->stats ? 2 * opens_of(use) : use->stats;
    double opening = open_cost * (double)opens_of(use) + stat_cost * (double)usual;
    double stating = stat_cost * (double)(use->stats - usual);
    double seeking = seek_cost * (double)use->seeks;
    double renaming = rename_cost * (double)use->renames;
    double unit =
        ratio((double)use->meta_ns * bill->seconds_per_ns, opening + stating + seeking + renaming);

    bill->opening = opening * unit;
    bill->seeking = seeking * unit;
    bill->renaming = renaming * unit;
    charge(bill, RULE_STATS, stating * unit, use->stats - usual, 0);
}

/* A record's write time includes its syncs. Its directory knows their time, in our logs. */
static void blame_syncs(struct bill *bill)
{
    const struct layer_use *use = bill->use;
    const struct flow *writes = &use->flows[FLOW_WRITE];
    const struct directory_calls *directory = bill->file->folder->calls;
    double syncs = (double)use->syncs;
    double share = ratio(sync_cost * syncs, sync_cost * syncs + (double)writes->calls +
                                                (double)writes->bytes / (32 * KIB));

    if (bill->is_stream || use->syncs == 0)
        return;
    if (directory && directory->kinds[CALL_SYNC].calls > 0)
        share = ratio(syncs * (double)directory->kinds[CALL_SYNC].ns,
                      (double)directory->kinds[CALL_SYNC].calls * (double)writes->ns);

    double seconds = take(&bill->flows[FLOW_WRITE], share);
    bool is_often = use->syncs >= MANY_SYNCS * use->users || bill->ledger->has_many_small_files;

    /* Any other sync is where the bytes really move, which no change of calls would spare. */
    if (is_often && writes->bytes / use->syncs < BYTES_WORTH_A_SYNC)
        charge(bill, RULE_SYNCS, seconds, use->syncs, writes->bytes);
    else
        bill->moving += seconds;
}

/* Every open forces a call or two, however the program buffers. */
static void blame_opens(struct bill *bill)
{
    const struct layer_use *use = bill->use;
    uint64_t opens = opens_of(use);
    bool is_reopened = is_one_file(bill->file) && opens >= MANY_OPENS * use->users;
    bool is_small = bill->ledger->has_many_small_files && small_files_in(bill->file) > 0;

    if (!is_reopened && !is_small)
        return;

    double seconds = take(&bill->opening, 1);

    seconds += take(&bill->seeking, ratio(2 * (double)opens, (double)use->seeks));
    seconds += take(&bill->renaming, 1);
    for (enum flow_direction way = 0; way < FLOWS; way++)
        if (moves_little_for_each_open(bill->file, use))
            seconds += take(&bill->flows[way], share_of_calls(bill, way, 2 * (double)opens));

    charge(bill, is_reopened ? RULE_REOPENING : RULE_SMALL_FILES, seconds, opens, use_bytes(use));
}

/* A file that MPI-IO only writes has no other cause for reads. */
static void blame_sieving(struct bill *bill)
{
    const struct layer_use *mpiio = bill->file->layers[USE_MPIIO];
    const struct flow *flows = bill->use->flows;

    if (bill->is_stream || !mpiio || mpiio->flows[FLOW_READ].calls > 0 ||
        flows[FLOW_READ].calls < flows[FLOW_WRITE].calls / 2 || flows[FLOW_WRITE].calls == 0)
        return;

    uint64_t asked = mpiio->flows[FLOW_WRITE].bytes;
    uint64_t extra = flows[FLOW_WRITE].bytes > asked ? flows[FLOW_WRITE].bytes - asked : 0;
    double seconds = take(&bill->flows[FLOW_READ], 1);

    seconds += take(&bill->flows[FLOW_WRITE], ratio((double)extra, (double)(asked + extra)));
    charge(bill, RULE_SIEVING, seconds, flows[FLOW_READ].calls, extra);
}

/* Ranks that each read a file once, side by side, take no longer than one pass does. */
static double share_of_repeats(const struct bill *bill, enum flow_direction way)
{
    const struct layer_use *use = bill->use;
    uint64_t new_bytes = way == FLOW_READ ? use->flows[FLOW_WRITE].bytes : 0;
    double once = (double)(new_bytes > use_extent(use) ? new_bytes : use_extent(use));
    double passes = (double)use->flows[way].bytes / once;

    passes *= fmin(bill->seconds_per_ns * NS_PER_SECOND, 1);
    return is_one_file(bill->file) && passes >= MANY_PASSES - 0.5 ? 1 - 1 / passes : 0;
}

static uint64_t small_calls(const struct bill *bill, const struct flow *flow)
{
    return flow->calls_to_10k + (bill->file->folder->is_remote ? flow->calls_to_100k : 0);
}

/* Half of the calls at random offsets go backwards. */
static bool is_random(const struct bill *bill, const struct flow *flow)
{
    double backward = (double)flow->calls - (double)flow->forward_calls - (double)bill->use->opens;

    return !bill->is_stream && is_one_file(bill->file) && backward >= (double)flow->calls / 4 &&
           flow->calls >= MANY_CALLS && flow->last_byte / MANY_CALLS >= flow->bytes / flow->calls;
}

static enum rule_id rule_of_small_calls(const struct bill *bill, enum flow_direction way)
{
    const struct layer_use *mpiio = bill->file->layers[USE_MPIIO];

    if (bill->is_stream)
        return RULE_STREAMS;
    if (mpiio && mpiio->users > 1 &&
        mpiio->flows[way].collective_calls < mpiio->flows[way].calls / 2)
        return RULE_INDEPENDENT;
    return way == FLOW_READ ? RULE_SMALL_READS : RULE_SMALL_WRITES;
}

/* The log doesn't tell how a stream was buffered, but its flushes and its rate do. */
static double share_of_small_calls(const struct bill *bill, enum flow_direction way,
                                   uint64_t *calls)
{
    const struct flow *flow = &bill->use->flows[way];
    uint64_t forced = 2 * bill->use->opens;

    *calls = bill->is_stream ? flow->calls : small_calls(bill, flow);
    if (*calls < forced + MANY_CALLS / 4 || flow->calls == 0)
        return 0;
    if (!bill->is_stream)
        return share_of_calls(bill, way, (double)*calls);

    if (way == FLOW_WRITE && bill->use->syncs > forced + flow->bytes / STREAM_BUFFER)
        return share_of_calls(bill, way, (double)flow->calls);
    if (flow->bytes / flow->calls >= STREAM_BUFFER || strcmp(bill->file->path, "<STDIN>") == 0)
        return 0;
    return 1 - ratio((double)flow->bytes / stream_rate * NS_PER_SECOND, (double)flow->ns);
}

static void blame_flow(struct bill *bill, enum flow_direction way)
{
    const struct flow *flow = &bill->use->flows[way];
    const struct flow *flows = bill->use->flows;
    enum rule_id repeats = way == FLOW_READ ? RULE_REREADING : RULE_REWRITING;
    double *left = &bill->flows[way];
    uint64_t calls;
    double small = share_of_small_calls(bill, way, &calls);
    double repeated = share_of_repeats(bill, way);

    *left += take(&bill->seeking,
                  ratio((double)flow->calls, (double)flows[FLOW_WRITE].calls +
                                                 (way == FLOW_READ ? (double)flow->calls : 0)));

    if (is_random(bill, flow) && flow->bytes / flow->calls < MIB / 4) {
        charge(bill, RULE_RANDOM, take(left, share_of_calls(bill, way, (double)flow->calls)),
               flow->calls, flow->bytes);
        return;
    }

    /* Where both hold, the cure that saves more is the cause. */
    if (repeated > small)
        charge(bill, repeats, take(left, repeated), flow->calls, flow->bytes);
    charge(bill, rule_of_small_calls(bill, way), take(left, small), calls, flow->bytes);
    if (repeated <= small)
        charge(bill, repeats, take(left, repeated), flow->calls, flow->bytes);
}

/* Ranks take turns at a block that two of them write to, which is two blocks of each call. */
static void blame_alignment(struct bill *bill)
{
    const struct layer_use *use = bill->use;
    const struct flow *writes = &use->flows[FLOW_WRITE];
    double share = ratio((double)use->misaligned, (double)(writes->calls + use->flows->calls));
    double blocks = ratio((double)writes->bytes, (double)writes->calls * (double)use->alignment);

    if (bill->file->folder->is_remote && use->users > 1 && use->alignment > 0 && share >= 0.5)
        charge(bill, RULE_MISALIGNED, take(&bill->flows[FLOW_WRITE], share / (2 + blocks)),
               use->misaligned, 0);
}

double blame_calls(struct ledger *ledger, const struct file_use *file, enum use_layer layer,
                   double wall)
{
    const struct layer_use *use = file->layers[layer];

    if (!use || use_ns(use) == 0)
        return 0;

    struct bill bill = {ledger, file, use, .is_stream = layer == USE_STDIO,
                        .seconds_per_ns = wall / (double)use_ns(use)};

    for (enum flow_direction way = 0; way < FLOWS; way++)
        bill.flows[way] = (double)use->flows[way].ns * bill.seconds_per_ns;

    split_metadata(&bill);
    blame_syncs(&bill);
    blame_opens(&bill);
    blame_sieving(&bill);
    blame_flow(&bill, FLOW_READ);
    blame_flow(&bill, FLOW_WRITE);
    blame_alignment(&bill);

    charge(&bill, RULE_METADATA_CHANGES, bill.renaming, use->renames, 0);
    charge(&bill, RULE_SLOW_OPENS, bill.opening, opens_of(use), 0);
    return bill.flows[FLOW_READ] + bill.flows[FLOW_WRITE] + bill.moving;
}
