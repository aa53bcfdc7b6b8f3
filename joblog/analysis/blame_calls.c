/* Charges the time of a file's POSIX or stdio calls. Causes come before their symptoms: each takes
 * its share of what the earlier ones left. */
#include "joblog/analysis/bill.h"

enum { MANY_OPENS = 16, BYTES_WORTH_A_SYNC = 4 * MIB };

/* How long calls take beside each other, where only their total is known. An open has its close. */
static const double open_cost = 6, stat_cost = 3, seek_cost = 1, rename_cost = 12, sync_cost = 20;

static uint64_t opens_of(const struct layer_use *use)
{
    return use->opens > use->copies ? use->opens - use->copies : 0;
}

static double small_file_size(const struct file_use *file)
{
    return file->folder->is_remote ? MIB : 128 * KIB;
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
