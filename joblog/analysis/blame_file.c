/* Charges what a file cost by the way that ranks and layers shared it. */
#include "joblog/analysis/ledger.h"

#include "base/clock.h"

#include <math.h>

enum { MOST_USEFUL_STRIPES = 16, BYTES_WORTH_A_STRIPE = 64 << 20, LARGE_CALL = 100 << 10 };

static uint64_t calls_of(const struct layer_use *use)
{
    return use->flows[FLOW_READ].calls + use->flows[FLOW_WRITE].calls;
}

/* Darshan may have dropped the records, or the bytes went by a way that it doesn't see. */
static bool is_seen_beneath(const struct file_use *file, enum use_layer layer)
{
    for (enum use_layer lower = layer + 1; lower <= USE_POSIX; lower++)
        if (file->layers[lower] && (layer == USE_LIBRARY || use_bytes(file->layers[lower]) >=
                                                                use_bytes(file->layers[layer]) / 2))
            return true;
    return false;
}

/* The layer whose calls are nearest to those that the storage got. */
static const struct layer_use *lowest_whole(const struct file_use *file)
{
    bool is_mpiio = file->layers[USE_MPIIO] && !is_seen_beneath(file, USE_MPIIO);

    return file->layers[is_mpiio ? USE_MPIIO : USE_POSIX];
}

/* The share of the time that more stripes would save. They don't help small calls. */
static double share_of_stripes(const struct file_use *file, const struct layer_use *top)
{
    const struct layer_use *use = lowest_whole(file);

    if (!use || file->stripes == 0 || use_bytes(use) / LARGE_CALL < calls_of(use))
        return 0;

    double useful = fmin(fmin((double)top->users, MOST_USEFUL_STRIPES),
                         (double)use_bytes(use) / BYTES_WORTH_A_STRIPE);

    return useful >= 4 * (double)file->stripes ? 1 - (double)file->stripes / useful : 0;
}

/* Time alone is uneven by chance, unless the gap is wide and long. */
static double share_of_waiting(const struct team_balance *team)
{
    if (team->workers < 2 || team->busiest_seconds <= 0)
        return 0;

    double count = (double)team->workers;
    double others_bytes = (team->mean_bytes * count - (double)team->busiest_bytes) / (count - 1);
    double others_seconds = (team->mean_seconds * count - team->busiest_seconds) / (count - 1);
    bool has_more_work = (double)team->busiest_bytes > 2 * others_bytes;
    bool is_slower =
        team->busiest_seconds >= 2 * others_seconds && team->busiest_seconds >= others_seconds + 1;

    return has_more_work || is_slower ? 1 - team->mean_seconds / team->busiest_seconds : 0;
}

struct team_balance balance_of(const struct usage *usage, const struct layer_use *use)
{
    if (!use || use->shared_ns == 0)
        return usage->balance;

    double users = (double)use->users;

    return (struct team_balance){use->users, (double)use->slowest_ns / NS_PER_SECOND,
                                 (double)use_ns(use) / NS_PER_SECOND / users, use->slowest_bytes,
                                 (double)use_bytes(use) / users};
}

static void blame_waiting(struct ledger *ledger, const struct file_use *file,
                          const struct layer_use *use, double seconds)
{
    struct team_balance team = balance_of(ledger->usage, use);

    ledger_charge_file(ledger, RULE_STRAGGLERS, file,
                       (struct charge){.seconds = seconds * share_of_waiting(&team)});
}

static void blame_library(struct ledger *ledger, const struct file_use *file, double seconds)
{
    const struct layer_use *use = file->layers[USE_LIBRARY];

    if (use && is_seen_beneath(file, USE_LIBRARY))
        ledger_charge_file(ledger, file_use_is_hdf5(file) ? RULE_HDF5 : RULE_PNETCDF, file,
                           (struct charge){seconds, calls_of(use), use_bytes(use), 0});
}

/* Gives the seconds that it leaves. What MPI-IO adds to each small independent call is a cost of
 * making them. */
static double blame_mpiio(struct ledger *ledger, const struct file_use *file, double seconds)
{
    const struct layer_use *use = file->layers[USE_MPIIO];

    if (!use || !is_seen_beneath(file, USE_MPIIO))
        return seconds;

    uint64_t collective =
        use->flows[FLOW_READ].collective_calls + use->flows[FLOW_WRITE].collective_calls;

    if (collective < calls_of(use) / 2 && ledger->accounts[RULE_INDEPENDENT].last == file)
        ledger_charge_file(ledger, RULE_INDEPENDENT, file, (struct charge){.seconds = seconds});
    else
        ledger_charge_file(ledger, RULE_MPIIO, file,
                           (struct charge){seconds, calls_of(use), collective, 0});
    return 0;
}

static void blame_stack(struct ledger *ledger, const struct file_use *file,
                        const struct layer_use *top)
{
    double narrow = share_of_stripes(file, top);
    double posix = file_use_own_wall(file, USE_POSIX);
    double mpiio = file_use_own_wall(file, USE_MPIIO);
    double left = posix * (1 - narrow);

    ledger_charge_file(ledger, RULE_STRIPES, file,
                       (struct charge){(posix + mpiio) * narrow, calls_of(top), use_bytes(top), 0});
    if (lowest_whole(file) == file->layers[USE_POSIX])
        left = blame_calls(ledger, file, USE_POSIX, left);

    left += blame_mpiio(ledger, file, mpiio * (1 - narrow));
    blame_library(ledger, file, file_use_own_wall(file, USE_LIBRARY));

    /* By the top layer: beneath it, aggregators are meant to do the others' work. */
    blame_waiting(ledger, file, top, left);
}

void blame_file(struct ledger *ledger, const struct file_use *file)
{
    const struct layer_use *top = file_use_top(file);
    const struct layer_use *stream = file->layers[USE_STDIO];

    if (file->is_listed)
        ledger_charge_folder(ledger, RULE_LISTING, file->folder,
                             (struct charge){.seconds = use_wall(top)});
    else if (top)
        blame_stack(ledger, file, top);
    if (stream)
        blame_waiting(ledger, file, stream, blame_calls(ledger, file, USE_STDIO, stream->wall));
}
