#include "joblog/analysis/wait_timeline.h"

#include "stats/schema/time_bins.h"

#include <math.h>

/* Where the probes noted time, summed over processes. */
struct noted {
    double leads_calls[RUN_BINS];
    double helpers_calls[RUN_BINS];
    double messages[RUN_BINS];
};

static void add_samples(struct wait_timeline *timeline, const struct usage *usage,
                        const struct stats_entry *entry)
{
    for (unsigned counter = WAITS_RUNNING; counter <= WAITS_OTHER; counter++)
        run_bins_add_waits(timeline->seconds[waits_kind_of(counter)], usage, entry, counter, 1);
    run_bins_add_waits(timeline->hidden, usage, entry, WAITS_HIDDEN, 1);
}

static void add_noted(struct noted *noted, const struct usage *usage,
                      const struct process_ledger *process)
{
    double *const bins[PLACED_TIMES] = {
        [PLACED_MAIN_CALLS] = waits_of(process) ? noted->leads_calls : noted->helpers_calls,
        [PLACED_THREAD_CALLS] = noted->helpers_calls,
        [PLACED_MESSAGES] = noted->messages,
    };

    for (const struct placed *each = process->placed; each; each = each->next)
        run_bins_add(bins[each->kind], usage, each->time_bins, 1);
}

/* Leads that ran side by side count as their mean. */
static void take_means(struct wait_timeline *timeline, struct noted *noted, double width)
{
    for (size_t i = 0; i < RUN_BINS; i++) {
        double total = 0;

        for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++)
            total += timeline->seconds[kind][i];

        double leads = fmax(ratio(total, width), 1);

        for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++)
            timeline->seconds[kind][i] /= leads;
        timeline->hidden[i] /= leads;
        noted->leads_calls[i] /= leads;
        noted->messages[i] /= leads;
        noted->helpers_calls[i] = fmin(noted->helpers_calls[i], width);
    }
}

/* Moves seconds between two rows, first in proportion to the weights, as far as the bins have them,
 * and the rest in proportion to what is left. */
static void move(double *to, double *from, double seconds, const double *weights)
{
    enum { WEIGHTED_ROUNDS = 4 };

    for (unsigned round = 0; round <= WEIGHTED_ROUNDS && seconds > 0; round++) {
        double shares[RUN_BINS];

        for (size_t i = 0; i < RUN_BINS; i++)
            shares[i] = round < WEIGHTED_ROUNDS && from[i] > 0 ? weights[i] : from[i];

        double scale = ratio(seconds, run_bins_sum(shares));

        for (size_t i = 0; i < RUN_BINS; i++) {
            double part = fmin(shares[i] * scale, from[i]);

            from[i] -= part;
            to[i] += part;
            seconds -= part;
        }
    }
}

/* Where a kind has less than the probes noted. A rank that waits for a late one is in a call. */
static void find_weights(double *weights, const struct wait_timeline *timeline,
                         const struct noted *noted, enum wait_kind kind)
{
    for (size_t i = 0; i < RUN_BINS; i++) {
        double has = timeline->seconds[kind][i];
        double in_calls = fmax(noted->leads_calls[i] - timeline->seconds[WAIT_FILE_CALLS][i], 0);

        if (kind == WAIT_FILE_CALLS)
            weights[i] = in_calls;
        else if (kind == WAIT_OTHER_RANKS)
            weights[i] = fmax(noted->messages[i] + in_calls - has, 0);
        else if (kind == WAIT_HELPERS_IO)
            weights[i] = fmax(noted->helpers_calls[i] - has, 0);
        else
            weights[i] = has;
    }
}

/* Gives a kind what it lacks of its total, from the kinds that have more than theirs. */
static void fill(struct wait_timeline *timeline, const struct noted *noted,
                 const struct waits *waits, enum wait_kind kind)
{
    for (enum wait_kind other = 0; other < WAIT_KINDS; other++) {
        double lack = waits->seconds[kind] - run_bins_sum(timeline->seconds[kind]);
        double surplus = run_bins_sum(timeline->seconds[other]) - waits->seconds[other];
        double weights[RUN_BINS];

        find_weights(weights, timeline, noted, kind);
        move(timeline->seconds[kind], timeline->seconds[other], fmin(lack, surplus), weights);
    }
}

static void place_hidden(struct wait_timeline *timeline, const struct noted *noted,
                         const struct usage *usage)
{
    double weights[RUN_BINS];
    double room[RUN_BINS];

    for (size_t i = 0; i < RUN_BINS; i++) {
        weights[i] = fmax(noted->helpers_calls[i] - timeline->seconds[WAIT_HELPERS_IO][i],
                          timeline->hidden[i]);
        room[i] = usage->run_seconds / RUN_BINS;
        timeline->hidden[i] = 0;
    }
    move(timeline->hidden, room, usage->hidden_seconds, weights);
}

bool wait_timeline_make(struct wait_timeline *timeline, const struct waits *waits,
                        const struct ledger *ledger, const struct usage *usage)
{
    struct noted noted = {0};
    bool has_bins = false;

    *timeline = (struct wait_timeline){0};
    EACH_LEDGER (each, ledger) {
        const struct stats_entry *entry = waits_of(*each);

        if (entry) {
            has_bins |= stats_entry_child(entry, &time_bins_class) != NULL;
            add_samples(timeline, usage, entry);
        }
        add_noted(&noted, usage, *each);
    }

    take_means(timeline, &noted, usage->run_seconds / RUN_BINS);
    for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++)
        fill(timeline, &noted, waits, kind);
    place_hidden(timeline, &noted, usage);
    return has_bins;
}
