/* Rules on the way by which a program gets at its bytes: mappings, queues, chunks and seeks. */
#include "joblog/analysis/rules/rule.h"

#include "base/human.h"
#include "joblog/analysis/datasets.h"

/* The kernel counts major faults by process, so a file's are its share by the bytes touched. */
static void charge_faults(struct file_bill *bill)
{
    const struct usage *usage = bill->usage;
    double bytes = (double)file_mapped_bytes(bill->file);
    double faults = (double)usage->major_faults * ratio(bytes, (double)usage->mapped_bytes);
    double share = bytes > 0 ? ratio(faults, faults + bytes / bytes_worth_a_call(bill->file)) : 1;

    charge_file(bill, take(&bill->faulting, share), (uint64_t)faults, (uint64_t)bytes);
}

static const struct rule page_faults = {
    .name = "page-faults",
    .message = "Page faults in mapped files",
    .cause = "page faults in mapped files",
    .evidence = "About %c faults had to fetch %b of %p mapped file%s, a few pages at a time.",
    .advice = "Read what is needed in large pieces first, or ask for it with MADV_WILLNEED.",
    .least_calls = 100,
    .calls = CALLS(MAP),
    .charge_file = charge_faults,
};

enum { SHALLOW_DEPTH = 4, AMPLE_DEPTH = 32, CACHED_NS = 20000 };

/* Requests that the page cache answers gain nothing from company. */
static void charge_shallow_queue(struct file_bill *bill)
{
    const uint64_t *totals = bill->totals;
    uint64_t queued = totals[ROLE_QUEUED_CALLS];
    double depth = ratio((double)totals[ROLE_QUEUE_DEPTHS], (double)queued);
    double seconds = 0;

    if (queued < AMPLE_DEPTH || depth >= SHALLOW_DEPTH ||
        (totals[ROLE_READ_TIME] + totals[ROLE_WRITE_TIME]) / CACHED_NS < queued)
        return;

    for (enum direction way = 0; way < DIRECTIONS; way++)
        seconds += take_flow(bill, way,
                             share_of_calls(bill, way, (double)queued * (1 - depth / AMPLE_DEPTH)));
    charge_file(bill, seconds, queued, totals[ROLE_QUEUE_DEPTHS]);
}

static void explain_depth(struct buffer *out, const struct account *account)
{
    buffer_format(out, "on average %.1f were in flight.",
                  ratio((double)account->total.amount, (double)account->total.calls));
}

static const struct rule shallow_queue = {
    .name = "shallow-queue",
    .message = "Too few io_uring requests in flight",
    .cause = "a shallow io_uring queue",
    .evidence = "%c requests on %p file%s took %t each, and ",
    .advice = "Submit 32 or more requests before waiting for the first, or make each one larger.",
    .least_calls = 100,
    .calls = CALLS(READ) | CALLS(WRITE),
    .charge_file = charge_shallow_queue,
    .explain = explain_depth,
};

enum { MUCH_MORE = 4 };

/* At most, each read of a dataset fetches all of it. What a file gave beyond that was metadata. */
static void survey_datasets(struct usage *usage)
{
    BUFFER_EACH (struct dataset *, each, &usage->datasets) {
        const struct dataset *dataset = *each;
        struct use *use =
            dataset->file ? file_use(dataset->file, layer_whole(dataset->layer)) : NULL;

        if (use)
            use->ranks->reachable_bytes +=
                (double)dataset->size * (double)dataset->totals[ROLE_READ_CALLS];
    }
}

/* Another process may have read the same file without the library. */
static void charge_amplification(struct file_bill *bill)
{
    const struct use *library = bill->top;
    uint64_t asked = use_total(library, ROLE_BYTES_READ);
    uint64_t moved = bill->totals[ROLE_BYTES_READ];

    if (!layer_has_parts(library->layer) || bill->use->users > library->users || asked == 0 ||
        moved / MUCH_MORE < asked || moved < asked + MIB ||
        library->ranks->reachable_bytes < (double)moved / 2)
        return;

    double share = 1 - (double)asked / (double)moved;
    double reading =
        ratio((double)use_total(library, ROLE_READ_TIME), (double)roles_ns(USE_TOTALS(library)));
    double seconds = take_flow(bill, READING, share);

    for (enum layer_id layer = 0; layer < MODULE_IDS; layer++)
        seconds += take(&bill->above[layer], share * reading);
    charge_file(bill, seconds, use_total(library, ROLE_READ_CALLS), moved);
    bill->account->asked_bytes += asked;
    bill->is_explained[READING] = true;
}

static const struct dataset *slowest_dataset(const struct account *account)
{
    const struct dataset *slowest = NULL;

    BUFFER_EACH (struct dataset *, each, &account->usage->datasets)
        if ((*each)->file == account->costliest &&
            (!slowest || (*each)->totals[ROLE_READ_TIME] > slowest->totals[ROLE_READ_TIME]))
            slowest = *each;
    return slowest;
}

static void explain_amplification(struct buffer *out, const struct account *account)
{
    enum { LONGEST_NAME = 60 };
    const struct dataset *dataset = slowest_dataset(account);

    buffer_format(out, "%s that were asked for.", human_bytes(account->asked_bytes).text);
    if (!dataset)
        return;

    buffer_add_text(out, " Dataset ");
    human_add_path(out, dataset->name, LONGEST_NAME);
    buffer_add_text(out, dataset->chunk.count ? " has chunks of " : " has no chunks");
    shape_add_text(out, &dataset->chunk);
    buffer_add_text(out, ", and was read in pieces of ");
    shape_add_text(out, &dataset->access);
    buffer_format(out, "%s.", dataset->access.count ? "" : human_bytes(dataset->access_bytes).text);
}

static const struct rule read_amplification = {
    .name = "read-amplification",
    .message = "Reading far more than was asked for",
    .cause = "reading more than was wanted",
    .evidence = "%b were read from %p file%s for the ",
    .advice =
        "Store it in chunks shaped like the reads (h5repack -l, nccopy -c), or read whole chunks.",
    .calls = CALLS(READ) | CALLS(LIBRARY),
    .survey = survey_datasets,
    .charge_file = charge_amplification,
    .explain = explain_amplification,
};

static void charge_seeks(struct file_bill *bill)
{
    uint64_t seeks = needless_seeks(bill->totals);
    double share = ratio((double)seeks, (double)bill->totals[ROLE_SEEKS]);

    charge_file(bill,
                take(&bill->seeking[READING], share) + take(&bill->seeking[WRITING], share) +
                    take(&bill->idle_seeking, 1),
                seeks, transfers(bill->totals));
}

static const struct rule seeks = {
    .name = "needless-seeks",
    .message = "Seeks that lead nowhere new",
    .cause = "seeks that lead nowhere new",
    .evidence = "%c seeks in %p file%s moved no read or write to another place.",
    .advice =
        "Keep the position in a variable instead of seeking or asking, or use pread and pwrite.",
    .least_calls = 500,
    .calls = CALLS(SEEK),
    .charge_file = charge_seeks,
};

const struct rule *const access_rules[] = {&page_faults, &shallow_queue, &read_amplification,
                                           &seeks, NULL};
