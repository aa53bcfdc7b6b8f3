/* Makes the bills that the rules take from, and keeps the rules' accounts. */
#include "joblog/analysis/rules/rule.h"

#include "base/affix.h"
#include "base/clock.h"
#include "stats/schema/process.h"

#include <math.h>

/* How long calls take beside each other, where only their total is known. An open has its close. */
static const double open_cost = 6, stat_cost = 3, seek_cost = 1, rename_cost = 12, copy_cost = 0.1;

/* Bytes a second, which no larger call is expected to beat. */
static const double memory_rate = 4.0 * KIB * MIB;

bool is_folded(const struct file *file)
{
    return ends_with(file->path, "/" OVERFLOW_RECORD_NAME);
}

bool has_offsets(const struct use *use)
{
    return use->keeps_offsets && is_one_file(use->file);
}

uint64_t needless_seeks(const uint64_t *totals)
{
    uint64_t consecutive = totals[ROLE_CONSECUTIVE_READS] + totals[ROLE_CONSECUTIVE_WRITES];
    uint64_t needed = excess(transfers(totals), consecutive) + 2 * real_opens(totals);

    /* A stream's record doesn't tell which calls were consecutive. */
    return excess(totals[ROLE_SEEKS], needed);
}

/* A stream of C++ asks for its descriptor before each write, so that time goes with the writes. */
static void fill_pots(struct file_bill *bill, double seconds_per_ns)
{
    const uint64_t *totals = bill->totals;
    uint64_t extra_stats = unusual_stats(totals);
    double opening = open_cost * (double)real_opens(totals) +
                     stat_cost * (double)(totals[ROLE_STATS] - extra_stats);
    double stating = stat_cost * (double)extra_stats;
    double seeking = seek_cost * (double)totals[ROLE_SEEKS];
    double renaming = rename_cost * (double)totals[ROLE_RENAMES];
    double copying = copy_cost * (double)totals[ROLE_COPIES];
    double unit = ratio((double)totals[ROLE_META_TIME] * seconds_per_ns,
                        opening + stating + seeking + renaming + copying);

    bill->opening = opening * unit;
    bill->stating = stating * unit;
    bill->renaming = renaming * unit;
    for (enum direction way = 0; way < DIRECTIONS; way++) {
        double share = ratio((double)totals[ROLE_READ_CALLS + way], (double)transfers(totals));

        bill->flows[way] =
            (double)totals[ROLE_READ_TIME + way] * seconds_per_ns + copying * unit * share;
        bill->seeking[way] = seeking * unit * share;
    }

    /* Without reads or writes, the seek or two that languages make as they open a file go with
     * that. */
    if (transfers(totals) == 0) {
        bill->idle_seeking = unit * seek_cost * (double)needless_seeks(totals);
        bill->opening += unit * seeking - bill->idle_seeking;
    }
}

struct file_bill file_bill_of(const struct usage *usage, const struct use *top)
{
    static const struct use unused;
    enum layer_id bottom = layer_bottom(top->layer);
    const struct use *lowest = file_use(top->file, bottom);
    struct file_bill bill = {
        .usage = usage,
        .file = top->file,
        .top = top,
        .is_stream = bottom == LAYER_STDIO,
        .use = lowest && lowest->is_counted ? lowest : &unused,
    };

    memcpy(bill.totals, USE_TOTALS(bill.use), sizeof bill.totals);

    double lost_share = ratio(top->file->loss.lost, top->file->loss.needed);
    double seconds_per_ns = ratio(bill.use->wall, (double)roles_ns(bill.totals));

    bill.in_turn = fmin(seconds_per_ns * NS_PER_SECOND, 1);
    bill.faulting = bottom == LAYER_POSIX ? top->file->faulting : 0;
    fill_pots(&bill, seconds_per_ns * lost_share);

    EACH_USE (use, top->file) {
        if (layer_is_above(use->layer, bottom))
            bill.above[use->layer] = use_own_seconds(use, NEEDED) * lost_share;
        else if (use == lowest && use != bill.use)
            bill.moving = use->wall * lost_share;
    }
    return bill;
}

/* Of the calls of some kinds that found their names. */
static struct call_cost cost_of(const struct directory_calls *calls, unsigned kinds)
{
    struct call_cost sum = {0};

    for (enum call_kind kind = 0; kind < METADATA_KIND_COUNT; kind++) {
        if (kinds & 1U << kind) {
            sum.calls += calls_that_found(calls, kind);
            sum.ns += calls->kinds[kind].ns - calls->missing_by_kind[kind].ns;
        }
    }
    return sum;
}

/* Moves the time of some calls into a pot, as far as the folder's unrecorded time goes. */
static void pour(const struct folder *folder, uint64_t *left_ns, struct charge *pot,
                 struct call_cost cost)
{
    uint64_t ns = MIN(cost.ns, *left_ns);

    *left_ns -= ns;
    pot->seconds += folder->loss.lost * ratio((double)ns, (double)folder->calls->unrecorded_ns);
    pot->calls += ns ? cost.calls : 0;
    pot->places = 1;
}

/* Rows have the stats and syncs of regular files. What is left was of other things. */
static struct call_cost beyond_rows(struct call_cost cost, uint64_t in_rows)
{
    return cost.calls > in_rows ? (struct call_cost){cost.calls - in_rows, cost.ns}
                                : (struct call_cost){0};
}

struct folder_bill folder_bill_of(const struct usage *usage, const struct folder *folder)
{
    const struct directory_calls *calls = folder->calls;
    struct folder_bill bill = {usage, .folder = folder};

    if (folder->is_system || !calls)
        return bill;

    /* MPI-IO and HDF5 lock and resize their files, in time that they have already. */
    struct charge in_stacks = {0};
    bool has_stacks = folder->has_stacked_files;
    struct call_cost changes =
        cost_of(calls, CALLS(MKDIR) | CALLS(UNLINK) | CALLS(LINK) | CALLS(ATTRIBUTE));
    struct call_cost resizings = cost_of(calls, CALLS(TRUNCATE) | CALLS(FALLOCATE));
    uint64_t left = calls->unrecorded_ns;

    pour(folder, &left, &bill.missing, calls->missing);
    pour(folder, &left, &bill.listing, cost_of(calls, CALLS(LISTING)));
    pour(folder, &left, &bill.changing, changes);
    pour(folder, &left, has_stacks ? &in_stacks : &bill.changing, resizings);
    pour(folder, &left, has_stacks ? &in_stacks : &bill.locking, cost_of(calls, CALLS(LOCK)));
    pour(folder, &left, &bill.asking, cost_of(calls, CALLS(ACCESS) | CALLS(READLINK)));
    pour(folder, &left, &bill.asking_attributes, cost_of(calls, CALLS(GETXATTR)));
    pour(folder, &left, &bill.syncing,
         beyond_rows(cost_of(calls, CALLS(SYNC)), folder->totals[ROLE_SYNCS]));
    pour(folder, &left, &bill.asking,
         beyond_rows(cost_of(calls, CALLS(STAT)), folder->totals[ROLE_STATS]));

    bill.listing.amount = calls->listed_entries;
    bill.all_changes = changes.calls + resizings.calls;
    return bill;
}

double take(double *pot, double share)
{
    double taken = *pot * fmax(0, fmin(share, 1));

    *pot -= taken;
    return taken;
}

double take_flow(struct file_bill *bill, enum direction way, double share)
{
    return take(&bill->flows[way], share) + take(&bill->seeking[way], share);
}

double take_lowest_layer(struct file_bill *bill, double share)
{
    bill->in_turn *= 1 - share;
    return take_flow(bill, READING, share) + take_flow(bill, WRITING, share) +
           take(&bill->opening, share) + take(&bill->stating, share) +
           take(&bill->renaming, share) + take(&bill->moving, share) +
           take(&bill->idle_seeking, share);
}

double share_of_calls(const struct file_bill *bill, enum direction way, double calls)
{
    double made = (double)bill->totals[ROLE_READ_CALLS + way];
    double bytes = (double)bill->totals[ROLE_BYTES_READ + way];
    double flushes = way == WRITING ? (double)bill->totals[ROLE_SYNCS] : 0;

    /* Of a stream's calls, at least these reached the kernel. */
    if (bill->is_stream)
        made = fmin(made, fmax(flushes, bytes / STREAM_BUFFER));
    made = fmax(made, 1);

    double copying_ns = bytes / memory_rate * NS_PER_SECOND;

    return fmin(fmin(calls, made) / (made + bytes / bytes_worth_a_call(bill->file)),
                1 - ratio(copying_ns, (double)bill->totals[ROLE_READ_TIME + way]));
}

void account_offer(struct account *account, struct place place)
{
    struct place *places = account->places;
    size_t at = 0;

    /* It takes over its own earlier place, or else the last. */
    while (at < account->place_count && places[at].path != place.path)
        at++;
    if (at == FINDING_PLACES && place.seconds <= places[--at].seconds)
        return;

    account->place_count += at == account->place_count;
    for (; at > 0 && place.seconds > places[at - 1].seconds; at--)
        places[at] = places[at - 1];
    places[at] = place;
}

void charge_folder(struct account *account, const struct folder *folder, struct charge charge)
{
    if (!(charge.seconds > 0))
        return;

    account->total.seconds += charge.seconds;
    account->total.calls += charge.calls;
    account->total.amount += charge.amount;
    account->total.places += charge.places;
    account->folder_seconds[folder->index] += charge.seconds;
}

void charge_file(const struct file_bill *bill, double seconds, uint64_t calls, uint64_t amount)
{
    struct account *account = bill->account;
    struct file *file = bill->top->file;

    if (!(seconds > 0))
        return;

    /* A file's charges come together. */
    bool is_new = account->last != file;

    file->rules |= account->bit;
    account->last = file;
    account->last_seconds = seconds + (is_new ? 0 : account->last_seconds);
    account_offer(account, (struct place){file->path, account->last_seconds});
    if (account->places->path == file->path)
        account->costliest = file;
    charge_folder(account, file->folder, (struct charge){seconds, calls, amount, is_new});
}
