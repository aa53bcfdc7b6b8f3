/* Rules on how a file lies on the storage. They come first, since that slows every call. */
#include "joblog/analysis/rules/rule.h"

#include "base/human.h"

#include <math.h>

enum { MOST_USEFUL_STRIPES = 16, BYTES_WORTH_A_STRIPE = 64 * MIB, LARGE_CALL = 100 * KIB };

/* The share of the time that more stripes would save. They don't help small calls. */
static void charge_stripes(struct file_bill *bill)
{
    const struct use *mpiio = file_use(bill->file, LAYER_MPIIO);
    const uint64_t *lowest = mpiio && mpiio->is_counted ? mpiio->totals : bill->totals;
    double stripes = (double)bill->file->stripes;
    double useful = fmin(fmin((double)bill->top->users, MOST_USEFUL_STRIPES),
                         (double)roles_bytes(lowest) / BYTES_WORTH_A_STRIPE);

    if (bill->is_stream || stripes == 0 || useful < 4 * stripes ||
        roles_bytes(lowest) / LARGE_CALL < transfers(lowest))
        return;

    double share = 1 - stripes / useful;

    charge_file(bill, take_lowest_layer(bill, share) + take(&bill->above[LAYER_MPIIO], share),
                transfers(bill->top->totals), roles_bytes(bill->top->totals));
}

static void explain_stripes(struct buffer *out, const struct account *account)
{
    const struct file *file = account->costliest;
    const struct use *top = file_top(file, LAYER_POSIX);
    const struct use *mpiio = file_use(file, LAYER_MPIIO);
    const struct use *posix = file_use(file, LAYER_POSIX);

    buffer_format(out, "%s ranks moved %s through %s storage target%s.",
                  human_count(top->users).text, human_bytes(roles_bytes(top->totals)).text,
                  human_count(file->stripes).text, human_plural(file->stripes, "s"));

    if (mpiio && posix && posix->slowest_bytes > roles_bytes(mpiio->totals) / 2 &&
        mpiio->slowest_bytes <= 2 * (roles_bytes(mpiio->totals) / mpiio->users))
        buffer_format(
            out, " They are balanced in MPI-IO, but in POSIX one rank moved %.0f%% of the bytes.",
            100 * (double)posix->slowest_bytes / (double)roles_bytes(posix->totals));
}

static const struct rule too_few_stripes = {
    .name = "too-few-stripes",
    .message = "Too few Lustre stripes for a shared file",
    .evidence = "",
    .advice =
        "Create the file with more stripes: lfs setstripe -c 16 DIR, or the hint striping_factor.",
    .charge_file = charge_stripes,
    .explain = explain_stripes,
};

const struct rule *const storage_rules[] = {&too_few_stripes, NULL};
