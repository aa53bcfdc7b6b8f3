/* Rules on how a file lies on the storage. They come first, since that slows every call. */
#include "joblog/analysis/rules/rule.h"

#include "base/clock.h"
#include "base/human.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_USEFUL_STRIPES = 16, BYTES_WORTH_A_STRIPE = 64 * MIB, LARGE_CALL = 100 * KIB };

/* The share of the time that more stripes would save. They don't help small calls. */
static void charge_stripes(struct file_bill *bill)
{
    const struct use *mpiio = file_use(bill->file, LAYER_MPIIO);
    const uint64_t *lowest = mpiio && mpiio->is_counted ? USE_TOTALS(mpiio) : bill->totals;
    double stripes = (double)bill->file->stripes;
    double useful = fmin(fmin((double)bill->top->users, MOST_USEFUL_STRIPES),
                         (double)roles_bytes(lowest) / BYTES_WORTH_A_STRIPE);

    if (bill->is_stream || stripes == 0 || useful < 4 * stripes ||
        roles_bytes(lowest) / LARGE_CALL < transfers(lowest))
        return;

    double share = 1 - stripes / useful;

    charge_file(bill, take_lowest_layer(bill, share) + take(&bill->above[LAYER_MPIIO], share),
                transfers(USE_TOTALS(bill->top)), roles_bytes(USE_TOTALS(bill->top)));
}

static void explain_stripes(struct buffer *out, const struct account *account)
{
    const struct file *file = account->costliest;
    const struct use *top = file_top(file, LAYER_POSIX);
    const struct use *mpiio = file_use(file, LAYER_MPIIO);
    const struct use *posix = file_use(file, LAYER_POSIX);

    buffer_format(out, "%s ranks moved %s through %s storage target%s.",
                  human_count(top->users).text, human_bytes(roles_bytes(USE_TOTALS(top))).text,
                  human_count(file->stripes).text, human_plural(file->stripes, "s"));

    if (mpiio && posix && posix->slowest_bytes > roles_bytes(USE_TOTALS(mpiio)) / 2 &&
        mpiio->slowest_bytes <= 2 * (roles_bytes(USE_TOTALS(mpiio)) / mpiio->users))
        buffer_format(
            out, " They are balanced in MPI-IO, but in POSIX one rank moved %.0f%% of the bytes.",
            100 * (double)posix->slowest_bytes / (double)roles_bytes(USE_TOTALS(posix)));
}

static const struct rule too_few_stripes = {
    .name = "too-few-stripes",
    .message = "Too few Lustre stripes for a shared file",
    .cause = "too few Lustre stripes",
    .evidence = "",
    .advice =
        "Create the file with more stripes: lfs setstripe -c 16 DIR, or the hint striping_factor.",
    .calls = CALLS(READ) | CALLS(WRITE),
    .charge_file = charge_stripes,
    .explain = explain_stripes,
};

/* A target is slow if even the fastest of its files took several times as long as is usual. Only
 * the files of one process each are compared, and of them those of about the usual size. */
enum { SLOW_FACTOR = 4, SIMILAR_FACTOR = 4, FILES_OF_A_TARGET = 2, LEAST_FILES = 8 };

struct timed_file {
    struct file *file;
    const struct lustre_tail *layout;
    double bytes;
    double pace; /* in seconds a byte */
};

struct target {
    uint64_t files;
    double best_pace;
};

static double pace_of(const uint64_t *totals, enum direction way)
{
    return ratio((double)totals[ROLE_READ_TIME + way] / NS_PER_SECOND,
                 (double)totals[ROLE_BYTES_READ + way]);
}

static int by_bytes(const void *a, const void *b)
{
    return COMPARE(((const struct timed_file *)a)->bytes, ((const struct timed_file *)b)->bytes);
}

static int by_pace(const void *a, const void *b)
{
    return COMPARE(((const struct timed_file *)a)->pace, ((const struct timed_file *)b)->pace);
}

/* Lists them by their pace, and gives their number. */
static size_t list_comparable(struct buffer *list, const struct usage *usage, enum direction way)
{
    BUFFER_EACH (struct file *, file, &usage->files) {
        const struct use *use = (*file)->stripes ? file_use(*file, LAYER_POSIX) : NULL;

        if (use && use->users == 1 && use_total(use, ROLE_BYTES_READ + way) >= MIB)
            buffer_add(list,
                       &(struct timed_file){
                           *file, job_reader_layout(usage->reader, (*file)->id, RANK_NONE),
                           (double)use_total(use, ROLE_BYTES_READ + way),
                           pace_of(USE_TOTALS(use), way)},
                       sizeof(struct timed_file));
    }
    if (BUFFER_COUNT(struct timed_file, list) < LEAST_FILES)
        return 0;

    struct timed_file *files = (struct timed_file *)list->bytes;
    size_t kept = 0;

    BUFFER_SORT(struct timed_file, list, by_bytes);

    double usual = files[BUFFER_COUNT(struct timed_file, list) / 2].bytes;

    BUFFER_EACH (const struct timed_file, each, list)
        if (each->bytes * SIMILAR_FACTOR >= usual && each->bytes <= usual * SIMILAR_FACTOR)
            files[kept++] = *each;
    list->size = kept * sizeof *files;
    BUFFER_SORT(struct timed_file, list, by_pace);
    return kept;
}

/* The fastest file comes first, so it sets its targets' best pace. */
static void add_to_targets(struct usage *usage, struct id_table *targets,
                           const struct timed_file *file)
{
    for (int64_t i = 0; i < file->layout->target_count; i++) {
        struct target *target = id_table_item(targets, (uint64_t)lustre_targets(file->layout)[i],
                                              &usage->memory, sizeof *target);

        if (target && target->files++ == 0)
            target->best_pace = file->pace;
    }
}

/* A file's other targets look slow too if they have no other files, so the one with most is named.
 */
static void blame_target(const struct id_table *targets, const struct timed_file *file,
                         double usual)
{
    uint64_t most = FILES_OF_A_TARGET - 1;

    for (int64_t i = 0; i < file->layout->target_count; i++) {
        int64_t number = lustre_targets(file->layout)[i];
        const struct target *target = id_table_get(targets, (uint64_t)number).pointer;

        if (number >= 0 && target && target->files > most &&
            target->best_pace >= SLOW_FACTOR * usual) {
            most = target->files;
            file->file->slow_target = (uint32_t)number + 1;
        }
    }
}

static void survey_targets(struct usage *usage)
{
    for (enum direction way = 0; way < DIRECTIONS; way++) {
        struct buffer list = {0};
        struct id_table targets = {0};
        size_t count = list_comparable(&list, usage, way);

        if (count >= LEAST_FILES) {
            usage->usual_pace[way] = ((const struct timed_file *)list.bytes)[(count - 1) / 2].pace;
            BUFFER_EACH (const struct timed_file, file, &list)
                add_to_targets(usage, &targets, file);
            BUFFER_EACH (const struct timed_file, file, &list)
                blame_target(&targets, file, usage->usual_pace[way]);
        }
        id_table_free(&targets);
        buffer_free(&list);
    }
}

static void charge_slow_target(struct file_bill *bill)
{
    double seconds = 0;

    for (enum direction way = 0; bill->file->slow_target && way < DIRECTIONS; way++)
        if (bill->usage->usual_pace[way] > 0)
            seconds += take(&bill->flows[way],
                            1 - ratio(bill->usage->usual_pace[way], pace_of(bill->totals, way)));
    charge_file(bill, seconds, transfers(bill->totals), roles_bytes(bill->totals));
}

static void explain_target(struct buffer *out, const struct account *account)
{
    const struct usage *usage = account->usage;
    uint32_t named = account->costliest->slow_target;
    uint64_t files = 0;
    double took = 0;
    double usual = 0;

    BUFFER_EACH (struct file *, file, &usage->files) {
        if ((*file)->slow_target != named)
            continue;

        const uint64_t *totals = USE_TOTALS(file_use(*file, LAYER_POSIX));

        files++;
        for (enum direction way = 0; way < DIRECTIONS; way++) {
            took += (double)totals[ROLE_READ_TIME + way] / NS_PER_SECOND;
            usual += usage->usual_pace[way] * (double)totals[ROLE_BYTES_READ + way];
        }
    }

    buffer_format(out, "%s files on storage target %u took %s each, where %s is usual.",
                  human_count(files).text, named - 1, human_seconds(took / (double)files).text,
                  human_seconds(usual / (double)files).text);
    if (account->total.places > files)
        buffer_format(out, " %s more are on other slow targets.",
                      human_count(account->total.places - files).text);
}

static const struct rule slow_target = {
    .name = "slow-target",
    .message = "A slow Lustre storage target",
    .cause = "a slow storage target",
    .evidence = "",
    .advice =
        "Tell the administrators, and meanwhile keep files off it with lfs setstripe -o or -p.",
    .calls = CALLS(READ) | CALLS(WRITE),
    .survey = survey_targets,
    .charge_file = charge_slow_target,
    .explain = explain_target,
};

const struct rule *const storage_rules[] = {&too_few_stripes, &slow_target, NULL};
