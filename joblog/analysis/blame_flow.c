#include "joblog/analysis/bill.h"

#include "base/clock.h"

enum { MANY_CALLS = 16, MANY_PASSES = 3, STREAM_BUFFER = 4 * KIB, AMPLE_BUFFER = 8000 };

/* A small write that takes this long did more than copy its bytes. */
enum { DISK_NS = 20000 };

/* Bytes a second. No larger call is expected to beat the first, and buffered streams beat the
 * second. */
static const double memory_rate = 4.0 * KIB * MIB;
static const double stream_rate = 100.0 * MIB;

/* The bytes that take as long to move as a call takes to make. */
static double bytes_worth_a_call(const struct file_use *file)
{
    return file->folder->is_remote ? 512 * KIB : 32 * KIB;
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

double share_of_calls(const struct bill *bill, enum flow_direction way, double calls)
{
    const struct flow *flow = &bill->use->flows[way];
    double all = fmax(kernel_calls(bill, way), 1);
    double moving = (double)flow->bytes / memory_rate * NS_PER_SECOND;

    return fmin(fmin(calls, all) / (all + (double)flow->bytes / bytes_worth_a_call(bill->file)),
                1 - ratio(moving, (double)flow->ns));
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

/* No log has the flags of an open. A mean alone may come of a few long stalls. */
static bool waits_for_the_disk(const struct bill *bill)
{
    const struct flow *writes = &bill->use->flows[FLOW_WRITE];

    return !bill->file->folder->is_remote && bill->use->syncs < MANY_SYNCS &&
           bill->ledger->usage->median_write_ns >= DISK_NS &&
           writes->ns / DISK_NS >= writes->calls && writes->calls_to_10k >= writes->calls / 10 * 9;
}

static enum rule_id rule_of_small_calls(const struct bill *bill, enum flow_direction way)
{
    const struct layer_use *mpiio = bill->file->layers[USE_MPIIO];

    if (bill->is_stream)
        return RULE_STREAMS;
    if (mpiio && mpiio->users > 1 &&
        mpiio->flows[way].collective_calls < mpiio->flows[way].calls / 2)
        return RULE_INDEPENDENT;
    if (way == FLOW_READ)
        return RULE_SMALL_READS;
    return waits_for_the_disk(bill) ? RULE_SYNCHRONOUS : RULE_SMALL_WRITES;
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

    /* Languages' own buffers have this size, which is enough for the page cache. */
    if (!bill->file->folder->is_remote && flow->bytes / flow->calls >= AMPLE_BUFFER &&
        *calls == flow->calls && (way == FLOW_READ || !waits_for_the_disk(bill)))
        return 0;
    if (!bill->is_stream)
        return share_of_calls(bill, way, (double)*calls);

    if (way == FLOW_WRITE && bill->use->syncs > forced + flow->bytes / STREAM_BUFFER)
        return share_of_calls(bill, way, (double)flow->calls);
    if (flow->bytes / flow->calls >= STREAM_BUFFER || strcmp(bill->file->path, "<STDIN>") == 0)
        return 0;

    /* A stream with more calls than the whole job passed to the kernel had a buffer. */
    uint64_t passed_on = bill->ledger->usage->kernel_transfers;

    if (passed_on && flow->calls / 2 > passed_on)
        return 0;
    return 1 - ratio((double)flow->bytes / stream_rate * NS_PER_SECOND, (double)flow->ns);
}

void blame_flow(struct bill *bill, enum flow_direction way)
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
