#include "joblog/analysis/phases.h"

#include "base/clock.h"
#include "joblog/analysis/wall_time.h"
#include "stats/schema/phases.h"
#include "stats/schema/process.h"
#include "stats/schema/time_bins.h"

#include <math.h>
#include <stdlib.h>

/* The process that is being added. Functions give false or NULL when memory runs out. */
struct adding {
    struct phases *phases;
    const struct stats_entry *process;
    int64_t rank;
};

/* A phase of that process, and those around it. */
struct nest {
    const struct nest *outer;
    struct phase_total *total;
};

/* The value of a key, which is made and listed if it is new. */
static void *item_of(struct phases *phases, struct id_table *table, uint64_t key,
                     struct buffer *list, size_t size)
{
    union id_value *known = id_table_place(table, key);

    if (known && !known->pointer && (known->pointer = stats_tree_allocate(&phases->held, size)))
        buffer_add(list, &known->pointer, sizeof known->pointer);
    return known && !list->failed ? known->pointer : NULL;
}

static struct phase_part *add_part(const struct adding *adding, struct phase_total *total)
{
    struct stats_tree *held = &adding->phases->held;
    struct phase_part *part = stats_tree_allocate(held, sizeof *part);
    struct stats_entry *copy = stats_tree_copy(held, stats_tree_root(held, ""), adding->process);
    const struct stats_entry *kept[] = {stats_entry_last_child(adding->process, &process_class),
                                        stats_entry_child(adding->process, &rank_class)};

    for (size_t i = 0; i < COUNT_OF(kept); i++)
        if (kept[i])
            stats_tree_copy(held, copy, kept[i]);
    if (held->failed)
        return NULL;

    *part = (struct phase_part){total->parts, copy, .rank = adding->rank};
    total->latest_process = adding->phases->processes;
    return total->parts = part;
}

/* The total of the phase with this name. Its first part is that of the process that is being added.
 */
static struct phase_total *total_of(const struct adding *adding, const char *name)
{
    struct phases *phases = adding->phases;
    struct phase_total *total =
        item_of(phases, &phases->by_name, hash_text(0, name), &phases->totals, sizeof *total);

    if (!total || (!total->name && !(total->name = arena_copy_string(&phases->held.memory, name))))
        return NULL;
    return total->latest_process == phases->processes || add_part(adding, total) ? total : NULL;
}

/* When the process is last known to have lived; 0 if that isn't known. */
static uint64_t last_seen(const struct stats_entry *process)
{
    uint64_t end = stats_entry_value(stats_entry_last_child(process, &process_class),
                                     &process_class, PROCESS_END);

    return end ? end
               : stats_entry_value(stats_entry_child(process, &watched_class), &watched_class,
                                   WATCHED_LAST_SEEN);
}

static void add_times(const struct adding *adding, const struct nest *nest,
                      const struct stats_entry *phase)
{
    struct phase_total *total = nest->total;
    struct phase_part *part = total->parts;
    uint64_t first = stats_entry_value(phase, &phase_class, PHASE_FIRST_BEGIN);
    uint64_t since = stats_entry_value(phase, &phase_class, PHASE_OPEN_SINCE);
    uint64_t until = since ? MAX(last_seen(adding->process), since) : 0;
    uint64_t ns = stats_entry_value(phase, &phase_class, PHASE_TIME) + until - since;

    total->count += stats_entry_value(phase, &phase_class, PHASE_COUNT);
    if (!first)
        return;

    part->ns += ns;
    part->first_unix_ns = part->first_unix_ns ? MIN(part->first_unix_ns, first) : first;
    part->last_unix_ns =
        MAX(MAX(part->last_unix_ns, until), stats_entry_value(phase, &phase_class, PHASE_LAST_END));
    if (ns >= total->within_ns) {
        total->within = nest->outer ? nest->outer->total->name : NULL;
        total->within_ns = ns;
    }
}

static bool add_counts(const struct adding *adding, const struct nest *nest,
                       const struct stats_entry *counts)
{
    for (; nest; nest = nest->outer)
        if (!stats_tree_merge_under(&adding->phases->held, nest->total->parts->process, counts))
            return false;
    return true;
}

static bool add_under(const struct adding *adding, const struct nest *outer,
                      const struct stats_entry *parent)
{
    STATS_EACH_CHILD (child, parent) {
        if (stats_entry_is(child, &phase_class)) {
            const struct nest nest = {outer, total_of(adding, child->name)};

            if (!nest.total || !add_under(adding, &nest, child))
                return false;
            add_times(adding, &nest, child);
        } else if (!stats_entry_is(child, &stretch_class) && !add_counts(adding, outer, child)) {
            return false;
        }
    }
    return true;
}

/* An epoch keeps the name that the first process gave it. */
static bool add_epoch(struct phases *phases, const struct stats_entry *entry)
{
    uint64_t number = stats_entry_value(entry, &epoch_class, EPOCH_NUMBER);
    uint64_t start = stats_entry_value(entry, &epoch_class, EPOCH_START);
    uint64_t end = stats_entry_value(entry, &epoch_class, EPOCH_END);

    if (!start)
        return true;

    struct epoch_total *epoch =
        item_of(phases, &phases->by_number, number, &phases->epochs, sizeof *epoch);

    if (!epoch)
        return false;

    if (!epoch->name)
        *epoch = (struct epoch_total){number, arena_copy_string(&phases->held.memory, entry->name),
                                      start, 0};
    epoch->start_unix_ns = MIN(epoch->start_unix_ns, start);
    epoch->end_unix_ns = MAX(epoch->end_unix_ns, end ? end : UINT64_MAX);
    return epoch->name != NULL;
}

bool phases_add_process(struct phases *phases, const struct stats_entry *process, int64_t rank)
{
    const struct adding adding = {phases, process, rank};

    phases->processes++;
    STATS_EACH_CHILD (child, process) {
        if (stats_entry_is(child, &phases_class) && !add_under(&adding, NULL, child))
            return false;
        if (stats_entry_is(child, &epoch_class) && !add_epoch(phases, child))
            return false;
    }
    return true;
}

/* Finishing. */

static bool add_sightings(struct phases *phases, const struct stats_entry *watched)
{
    STATS_EACH_BELOW (entry, watched) {
        struct phase_total *total =
            stats_entry_is(entry, &waited_phase_class)
                ? id_table_get(&phases->by_name, hash_text(0, entry->name)).pointer
                : NULL;
        struct phase_sighting *sighting =
            total ? stats_tree_allocate(&phases->held, sizeof *sighting) : NULL;

        if (sighting) {
            *sighting = (struct phase_sighting){total->sightings, entry};
            total->sightings = sighting;
        }
    }
    return !phases->held.failed;
}

/* Processes that have a phase open side by side count once, and those that take turns add up. A
 * process that began the phase then lives, within it, only from its first begin to its last end. */
static bool find_time(struct phases *phases, struct phase_total *total, const struct usage *usage)
{
    struct buffer workers = {0};

    for (const struct phase_part *part = total->parts; part; part = part->next) {
        struct worker *worker = stats_tree_allocate(&phases->held, sizeof *worker);
        struct stats_entry *program = stats_entry_child(part->process, &process_class);

        if (!worker || !part->ns)
            continue;

        worker->start = usage_seconds_at(usage, part->first_unix_ns);
        worker->end = usage_seconds_at(usage, part->last_unix_ns);
        worker->seconds = (double)part->ns / NS_PER_SECOND;
        buffer_add(&workers, &worker, sizeof(struct worker *));

        stats_entry_set(program, &process_class, PROCESS_START, part->first_unix_ns);
        stats_entry_set(program, &process_class, PROCESS_END, part->last_unix_ns);
    }

    total->seconds = wall_time_of(&workers);

    bool fits = !workers.failed && !phases->held.failed;

    buffer_free(&workers);
    return fits;
}

static int longest_first(const void *a, const void *b)
{
    const struct phase_total *x = *(struct phase_total *const *)a;
    const struct phase_total *y = *(struct phase_total *const *)b;

    return x->seconds != y->seconds ? COMPARE(y->seconds, x->seconds) : strcmp(x->name, y->name);
}

static int by_number(const void *a, const void *b)
{
    return COMPARE((*(struct epoch_total *const *)a)->number,
                   (*(struct epoch_total *const *)b)->number);
}

bool phases_finish(struct phases *phases, const struct ledger *ledger, const struct usage *usage)
{
    EACH_LEDGER (each, ledger)
        if (phases->totals.size && (*each)->watched && !add_sightings(phases, (*each)->watched))
            return false;
    BUFFER_EACH (struct phase_total *, total, &phases->totals)
        if (!find_time(phases, *total, usage))
            return false;

    BUFFER_SORT(struct phase_total *, &phases->totals, longest_first);
    BUFFER_SORT(struct epoch_total *, &phases->epochs, by_number);
    return true;
}

void phases_free(struct phases *phases)
{
    buffer_free(&phases->totals);
    buffer_free(&phases->epochs);
    id_table_free(&phases->by_name);
    id_table_free(&phases->by_number);
    stats_tree_free(&phases->held);
}

static void add_waits(struct phase_waits *waits, struct buffer *holders,
                      const struct stats_entry *entry)
{
    for (uint32_t i = 0; i < waited_phase_class.count; i++)
        waits->seconds[i] +=
            (double)stats_entry_value(entry, &waited_phase_class, i) / NS_PER_SECOND;
    buffer_add(holders, &entry, sizeof(struct stats_entry *));

    STATS_EACH_CHILD (child, entry)
        if (stats_entry_is(child, &waited_phase_class))
            add_waits(waits, holders, child);
}

bool phases_find_waits(struct phase_waits *waits, const struct phase_total *phase)
{
    struct buffer holders = {0};

    *waits = (struct phase_waits){.is_sampled = phase->sightings != NULL};
    for (const struct phase_sighting *each = phase->sightings; each; each = each->next)
        add_waits(waits, &holders, each->entry);

    bool fits = waited_paths_list_under(&waits->paths, &holders);

    buffer_free(&holders);
    return fits;
}

/* A phase that is open for all but this share of its span has no gaps to speak of. */
static const double negligible_gaps = 0.02;

/* With the time of the phases inside it. */
static void add_sighting(double *bins, const struct usage *usage, const struct stats_entry *top)
{
    STATS_EACH_BELOW (entry, top)
        if (stats_entry_is(entry, &time_bins_class))
            run_bins_add(bins, usage, entry, 1);
}

/* The probes know when a phase first began and last ended, and the observer saw the gaps. */
void phases_find_timeline(struct phase_timeline *timeline, const struct phase_total *phase,
                          const struct usage *usage)
{
    double sampled[RUN_BINS] = {0};
    bool has_gaps = false;

    *timeline = (struct phase_timeline){.span = {usage->run_seconds, 0}};
    for (const struct phase_part *part = phase->parts; part; part = part->next) {
        struct interval span = {usage_seconds_at(usage, part->first_unix_ns),
                                usage_seconds_at(usage, part->last_unix_ns)};
        double seconds = (double)part->ns / NS_PER_SECOND;

        if (!part->first_unix_ns)
            continue;

        timeline->span.start = fmin(timeline->span.start, span.start);
        timeline->span.end = fmax(timeline->span.end, span.end);
        run_bins_spread(timeline->seconds, usage, span, seconds);
        has_gaps |= seconds < (1 - negligible_gaps) * (span.end - span.start);
    }

    for (const struct phase_sighting *each = phase->sightings; has_gaps && each; each = each->next)
        add_sighting(sampled, usage, each->entry);

    /* The observer sees only leads, and may miss a brief phase. */
    bool is_sampled = has_gaps && run_bins_sum(sampled) >= phase->seconds / 2;

    if (is_sampled)
        memcpy(timeline->seconds, sampled, sizeof sampled);
    timeline->is_placed = is_sampled || !has_gaps;

    double scale = ratio(phase->seconds, run_bins_sum(timeline->seconds));

    for (size_t i = 0; i < RUN_BINS; i++)
        timeline->seconds[i] = fmin(timeline->seconds[i] * scale, usage->run_seconds / RUN_BINS);
}
