#include "joblog/analysis/sites.h"

#include "base/clock.h"
#include "joblog/analysis/datasets.h"
#include "stats/schema/record_id.h"

#include <math.h>
#include <stdlib.h>

bool sites_add_stacks(struct sites *sites, const struct stats_entry *stacks)
{
    struct stats_tree *tree = &sites->merged;

    for (uint32_t i = 0; i < stacks_class.count; i++)
        sites->totals[i] += stats_entry_value(stacks, &stacks_class, i);

    if (!stats_tree_root(tree, ""))
        return false;

    STATS_EACH_CHILD (child, stacks)
        if (!stats_tree_merge_under(tree, tree->root, child))
            return false;
    return true;
}

struct sample_walk {
    struct sites *sites;
    const struct usage *usage;
    const struct path_filter *filter;
};

static unsigned kind_of(const char *const *fields)
{
    unsigned kind = 0;

    if (strcmp(fields[SAMPLE_DETAIL], SAMPLE_MISSING) == 0)
        return CALL_MISSING;
    while (kind < SAMPLE_KINDS && strcmp(fields[SAMPLE_KIND], sample_kind_word(kind)) != 0)
        kind++;
    return kind < SAMPLE_KINDS ? kind : CALL_LIBRARY;
}

/* A directory that was opened has a record too, which has only its opens and closes. */
static void find_place(const struct usage *usage, struct sample *sample)
{
    uint64_t id = record_id(sample->place, strlen(sample->place));
    struct file *file = id_table_get(&usage->files_by_id, id).pointer;

    sample->folder = usage_find_folder(usage, sample->place);
    if (sample->folder && (!file || sample->kind > CALL_CLOSE))
        return;

    EACH_LAYER (layer) {
        const struct dataset *dataset = file ? NULL : datasets_find(usage, id, layer);

        file = dataset ? (struct file *)dataset->file : file;
    }
    sample->file = file;
    sample->folder = file ? file->folder : NULL;
}

static struct loss *loss_of(const struct sample *sample)
{
    return sample->file ? &sample->file->loss : sample->folder ? &sample->folder->loss : NULL;
}

static bool add_sample(const struct sample_walk *walk, const struct frame *frame,
                       const struct stats_entry *entry)
{
    struct sites *sites = walk->sites;
    char *copy = arena_copy_string(&sites->merged.memory, entry->name);
    const char *fields[SAMPLE_FIELDS];

    if (!copy)
        return false;

    stacks_split_name(copy, fields, SAMPLE_FIELDS);

    struct sample sample = {frame,
                            kind_of(fields),
                            (unsigned)strtoul(fields[SAMPLE_DETAIL], NULL, 10),
                            fields[SAMPLE_PLACE],
                            .ns = stats_entry_value(entry, &sample_class, SAMPLE_TIME),
                            .count = stats_entry_value(entry, &sample_class, SAMPLE_COUNT)};

    find_place(walk->usage, &sample);

    struct loss *loss = loss_of(&sample);

    if (loss) {
        if (!loss->sampled)
            loss->sampled = arena_allocate(&sites->merged.memory, sizeof *loss->sampled);
        if (!loss->sampled)
            return false;

        loss->sampled->ns += sample.ns;
        loss->sampled->main_ns += stats_entry_value(entry, &sample_class, SAMPLE_MAIN_TIME);
        loss->sampled->importing_ns += frame && frame->is_importing ? sample.ns : 0;
    }

    /* The files of MPI itself and of a launcher are not the job's. */
    if (frame && (sample.file || filter_accepts(walk->filter, sample.place)) &&
        (!sample.folder || folder_is_the_jobs(sample.folder)))
        buffer_add(&sites->samples, &sample, sizeof sample);
    return !sites->samples.failed;
}

static bool add_children(const struct sample_walk *walk, const struct frame *frame,
                         const struct stats_entry *entry)
{
    STATS_EACH_CHILD (child, entry) {
        if (stats_entry_is(child, &sample_class) && !add_sample(walk, frame, child))
            return false;
        if (!stats_entry_is(child, &frame_class))
            continue;

        const struct frame *callee = frame_make(&walk->sites->merged.memory, frame, child->name);

        if (!callee || !add_children(walk, callee, child))
            return false;
    }
    return true;
}

bool sites_finish(struct sites *sites, const struct usage *usage, const struct path_filter *filter)
{
    const struct sample_walk walk = {sites, usage, filter};

    return !sites->merged.root || add_children(&walk, NULL, sites->merged.root);
}

void sites_free(struct sites *sites)
{
    stats_tree_free(&sites->merged);
    buffer_free(&sites->samples);
}

static int heaviest_first(const void *a, const void *b)
{
    const struct site *x = a;
    const struct site *y = b;

    return x->weight != y->weight ? COMPARE(y->weight, x->weight)
                                  : COMPARE(x->frame->key, y->frame->key);
}

double sites_rank(struct buffer *list, const struct sites *sites, sample_weight *weigh,
                  const void *context)
{
    struct id_table by_key = {0};
    double sum = 0;

    BUFFER_EACH (const struct sample, sample, &sites->samples) {
        double weight = weigh(sample, context);
        const struct frame *frame = sample->frame->site;
        struct site *site =
            weight > 0 ? id_table_element(&by_key, frame->key, list, sizeof *site) : NULL;

        if (!site)
            continue;

        site->frame = site->frame ? site->frame : frame;
        sum += weight;
        site->weight += weight;
        if (weight > site->heaviest_weight) {
            site->heaviest_weight = weight;
            site->heaviest = sample;
        }
    }

    id_table_free(&by_key);
    BUFFER_SORT(struct site, list, heaviest_first);
    return sum;
}

/* A folder's sample may stand for its files. The samples of a shared file have the time of every
 * rank, and its record that of the slowest, so they are scaled down to that. */
double sample_lost_seconds(const struct sample *sample)
{
    const struct loss *loss = loss_of(sample);

    if (!loss)
        return 0;

    double counted = loss->seconds + (sample->file ? 0 : sample->folder->files_seconds);
    double sampled = (double)loss->sampled->ns / NS_PER_SECOND;
    double seconds = (double)sample->ns / NS_PER_SECOND * fmin(ratio(counted, sampled), 1);

    return seconds * (sample->file ? ratio(loss->lost, loss->seconds) : sample->folder->lost_share);
}
