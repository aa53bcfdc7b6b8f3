#include "contrib/darshan-util/darshan-util.h"
#include "joblog/darshan/accumulator.h"
#include "joblog/darshan/record.h"

#include <stdlib.h>

_Static_assert(sizeof(struct category_totals) == sizeof(struct darshan_file_category_counters),
               "the two have the same members in the same order");

struct darshan_accumulator_st {
    const struct module *module;
    size_t record_size; /* with its tail, which in these modules is of one size */
    struct accumulator *sums;
};

int darshan_accumulator_create(darshan_module_id module, int64_t nprocs, darshan_accumulator *made)
{
    *made = accumulator_supports(module) ? malloc(sizeof **made) : NULL;
    if (!*made)
        return -1;

    const struct module *known = &modules[module];

    **made = (struct darshan_accumulator_st){
        .module = known,
        .record_size = record_size(known) + tail_size(known, known->version, (struct cursor){0}),
        .sums = accumulator_create(known, nprocs, true),
    };
    if ((*made)->sums)
        return 0;

    free(*made);
    *made = NULL;
    return -1;
}

int darshan_accumulator_inject(darshan_accumulator accumulator, const void *records, int count)
{
    if (!accumulator || count < 0)
        return -1;

    struct cursor in = cursor_over(records, (size_t)count * accumulator->record_size);
    struct record record;

    while (in.left > 0) {
        record_decode(&in, accumulator->module, &record);
        if (!accumulator_inject(accumulator->sums, &record))
            return -1;
    }
    return 0;
}

int darshan_accumulator_emit(darshan_accumulator accumulator,
                             struct darshan_derived_metrics *metrics, void *summary)
{
    struct derived_metrics derived;
    struct record total;

    if (!accumulator)
        return -1;

    accumulator_emit(accumulator->sums, &derived, &total);
    *metrics = (struct darshan_derived_metrics){
        .total_bytes = derived.bytes,
        .unique_io_total_time_by_slowest = derived.slowest_io_time,
        .unique_rw_only_time_by_slowest = derived.slowest_rw_time,
        .unique_md_only_time_by_slowest = derived.slowest_meta_time,
        .unique_io_slowest_rank = (int)derived.slowest_rank,
        .shared_io_total_time_by_slowest = derived.shared_time,
        .agg_perf_by_slowest = derived.mib_per_second,
        .agg_time_by_slowest = derived.time,
    };
    memcpy(metrics->category_counters, derived.categories, sizeof derived.categories);

    const struct darshan_base_record base = {total.id, total.rank};

    memset(summary, 0, accumulator->record_size);
    memcpy(mempcpy(summary, &base, sizeof base), total.columns,
           record_size(total.module) - sizeof base);
    return 0;
}

int darshan_accumulator_destroy(darshan_accumulator accumulator)
{
    if (accumulator)
        accumulator_destroy(accumulator->sums);
    free(accumulator);
    return 0;
}
