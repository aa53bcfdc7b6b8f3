/* Charges the time in a directory that no file's record has. */
#include "joblog/analysis/ledger.h"

enum { FEW_SYNCS = 8 };

/* What is left to charge: nanoseconds, and the wall seconds that one of them costs. */
struct bill {
    struct ledger *ledger;
    const struct folder_use *folder;
    uint64_t left_ns;
    double seconds_per_ns;
};

static void charge(struct bill *bill, enum rule_id rule, struct call_cost cost, uint64_t amount)
{
    uint64_t ns = cost.ns < bill->left_ns ? cost.ns : bill->left_ns;
    struct charge charge = {(double)ns * bill->seconds_per_ns, cost.calls, amount, .places = 1};

    bill->left_ns -= ns;
    if (rule == RULE_SMALL_FILES)
        charge = (struct charge){.seconds = charge.seconds};
    if (rule != RULES)
        ledger_charge_folder(bill->ledger, rule, bill->folder, charge);
}

#define KIND(name) (1U << CALL_##name)

static struct call_cost cost_of(const struct directory_calls *calls, unsigned kinds)
{
    struct call_cost sum = {0};

    for (enum call_kind kind = 0; kind < METADATA_KIND_COUNT; kind++) {
        if (!(kinds & 1U << kind))
            continue;
        sum.calls += calls->kinds[kind].calls - calls->missing_by_kind[kind].calls;
        sum.ns += calls->kinds[kind].ns - calls->missing_by_kind[kind].ns;
    }
    return sum;
}

/* Neither devices nor what IOTREE_EXCLUDE folds are any part of starting up. */
static void blame_prefix(struct ledger *ledger, const struct folder_use *prefix)
{
    struct charge charge = {prefix->wall, prefix->file_calls, .places = 1};

    if (prefix->calls) {
        charge.amount = prefix->calls->missing.calls;
        charge.calls += charge.amount + cost_of(prefix->calls, KIND(LISTING) | KIND(ACCESS)).calls;
    }
    if (prefix->path[0] == '/' && !strpbrk(prefix->path + 1, "/*?") &&
        strcmp(prefix->path, "/dev") != 0)
        ledger_charge_folder(ledger, RULE_START_UP, prefix, charge);
}

void blame_folder(struct ledger *ledger, const struct folder_use *folder)
{
    const struct directory_calls *calls = folder->calls;

    if (folder->is_system)
        blame_prefix(ledger, folder);
    if (folder->is_system || !calls || calls->unrecorded_ns == 0)
        return;

    struct bill bill = {ledger, folder, .left_ns = calls->unrecorded_ns,
                        .seconds_per_ns = folder->wall / (double)calls->unrecorded_ns};
    struct call_cost changes =
        cost_of(calls, KIND(MKDIR) | KIND(UNLINK) | KIND(LINK) | KIND(ATTRIBUTE));
    struct call_cost resizings = cost_of(calls, KIND(TRUNCATE) | KIND(FALLOCATE));
    uint64_t small_files = ledger->has_many_small_files ? ledger->small_files[folder->index] : 0;
    bool is_for_small_files = changes.calls + resizings.calls <= 4 * small_files;
    enum rule_id of_changes = is_for_small_files ? RULE_SMALL_FILES : RULE_METADATA_CHANGES;

    charge(&bill, RULE_FAILED_LOOKUPS, calls->missing, 0);
    charge(&bill, RULE_LISTING, cost_of(calls, KIND(LISTING)), calls->listed_entries);
    charge(&bill, of_changes, changes, 0);

    /* MPI-IO and HDF5 lock and resize their files, in time that they have already. */
    charge(&bill, folder->has_stacked_files ? RULES : of_changes, resizings, 0);
    charge(&bill, folder->has_stacked_files ? RULES : RULE_LOCKS, cost_of(calls, KIND(LOCK)), 0);
    charge(&bill, RULE_STATS, cost_of(calls, KIND(ACCESS) | KIND(READLINK)), 0);

    /* Records have the stats and syncs of regular files. What is left was of other things. */
    struct call_cost stats = cost_of(calls, KIND(STAT));
    struct call_cost syncs = cost_of(calls, KIND(SYNC));

    stats.calls -= stats.calls < folder->file_stats ? stats.calls : folder->file_stats;
    syncs.calls -= syncs.calls < folder->file_syncs ? syncs.calls : folder->file_syncs;
    if (syncs.calls > 0)
        charge(&bill, syncs.calls >= FEW_SYNCS ? RULE_SYNCS : RULES, syncs, 0);
    if (stats.calls > 0)
        charge(&bill, RULE_STATS, stats, 0);
}
