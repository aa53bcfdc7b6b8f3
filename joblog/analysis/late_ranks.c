#include "joblog/analysis/late_ranks.h"

#include <math.h>

static bool has_collectives(const struct file *file)
{
    EACH_USE (use, file)
        if (use_total(use, ROLE_COLLECTIVE_READS) + use_total(use, ROLE_COLLECTIVE_WRITES) > 0)
            return true;
    return false;
}

/* Where ranks took turns at being late: what even the fastest waited in MPI-IO, and so in the
 * layers above that. Calls vary by themselves too, so only what is beyond twice the shortest
 * counts. */
static double waited_in_turns(const struct file *file)
{
    const struct use *mpiio = file_use(file, LAYER_MPIIO);

    if (!mpiio || !mpiio->ranks->unhindered_ns || !has_collectives(file))
        return 0;
    return fmax((double)mpiio->ranks->fastest_ns - 2 * (double)mpiio->ranks->unhindered_ns, 0);
}

/* Without collective reads and writes, ranks meet only in the calls that move no data. */
static double needed_ns(const struct use *use)
{
    double slowest = (double)use->slowest_ns;

    if (!layers[use->layer].beneath || use->users < 2 || !file_use(use->file, LAYER_MPIIO))
        return slowest;

    double needed = (double)use->ranks->fastest_ns - waited_in_turns(use->file);

    EACH_USE (lower, use->file)
        if (layer_is_above(use->layer, lower->layer))
            needed = fmax(needed, needed_ns(lower));
    if (!has_collectives(use->file))
        needed = fmax(needed, slowest * (1 - ratio((double)use_total(use, ROLE_META_TIME),
                                                   (double)roles_ns(USE_TOTALS(use)))));
    return fmin(fmax(needed, 0), slowest);
}

static void add_top(struct lateness *lateness, const struct use *top, double *longest)
{
    const struct use *lowest = file_use(top->file, layer_bottom(top->layer));
    double waited = top->wall - top->needed;
    double mean_ns = (double)roles_ns(USE_TOTALS(top)) / (double)MAX(top->users, 1);

    lateness->seconds += waited;
    lateness->mean_seconds +=
        fmax(top->wall * ratio(mean_ns, (double)top->slowest_ns) - top->needed, 0);
    lateness->library_seconds += fmax(top->needed - (lowest ? lowest->wall : 0), 0);
    if (waited > *longest) {
        *longest = waited;
        lateness->rank =
            top->slowest_ns / 2 > top->ranks->fastest_ns ? top->ranks->fastest_rank : -1;
    }
}

void late_ranks_set_apart(struct usage *usage)
{
    double longest = 0;

    usage->lateness.rank = -1;
    BUFFER_EACH (struct file *, file, &usage->files) {
        usage->has_collectives |= has_collectives(*file);
        EACH_USE (use, *file) {
            use->needed = use->wall * ratio(needed_ns(use), (double)use->slowest_ns);
            if (use->is_top && layers[use->layer].beneath)
                add_top(&usage->lateness, use, &longest);
        }
    }
}
