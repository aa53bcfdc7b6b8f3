#include "joblog/analysis/waits.h"

#include "base/clock.h"

#include <math.h>
#include <stdlib.h>

static const double least_refusal = 0.1;

/* A shorter run has too few rounds to overrule the probes. */
static const double least_measured_run = 0.5;

/* A host that takes the processor away looks like a wait, so the scheduler's count corrects the
 * samples by at most this factor. */
static const double largest_correction = 1.5;

/* A helper is being polled if it works without a pause for this share of its lead's sleep, the last
 * nap aside. */
static const double polled_share = 0.8;
static const double last_nap = 0.25;

static double seconds_of(uint64_t ns)
{
    return (double)ns / NS_PER_SECOND;
}

const struct stats_entry *waits_of(const struct process_ledger *process)
{
    return process->watched ? stats_entry_child(process->watched, &waits_class) : NULL;
}

enum wait_kind waits_kind_of(unsigned counter)
{
    static const uint8_t kinds[] = {
        [WAITS_FILE_CALLS] = WAIT_FILE_CALLS, [WAITS_PAGE_FAULTS] = WAIT_PAGE_FAULTS,
        [WAITS_HELPERS_IO] = WAIT_HELPERS_IO, [WAITS_SOCKETS] = WAIT_SOCKETS,
        [WAITS_SLEEP] = WAIT_SLEEP,           [WAITS_OTHER] = WAIT_OTHER};

    return kinds[counter];
}

static uint64_t value_of(const struct stats_entry *waits, unsigned counter)
{
    return stats_entry_value(waits, &waits_class, counter);
}

/* I/O that kept a processor busy, and so looked like computing. */

/* Seconds of some threads. */
struct threads {
    double in_calls; /* by the probes */
    double blocked;  /* in file calls, by the observer */
    double running;
    double in_faults;    /* on a processor */
    double on_processor; /* the part of `running` in which they had one */
    double awaited;      /* by leads, while they ran */
};

static void add_threads(struct threads *threads, const struct process_ledger *process, bool is_main)
{
    const uint64_t *values = process->values;
    uint64_t of_main = ledger_main_call_ns(process);
    double main_running = seconds_of(ledger_watched(process, WATCHED_MAIN_RUNNING));
    double others_running = seconds_of(ledger_watched(process, WATCHED_THREADS_RUNNING));
    double running = is_main ? main_running : others_running;
    double share =
        main_running + others_running > 0 ? running / (main_running + others_running) : is_main;
    double used = seconds_of(process->own[LEDGER_USER_TIME] + process->own[LEDGER_SYSTEM_TIME]);
    double in_calls = seconds_of(is_main ? of_main : values[LEDGER_CALL_TIME] - of_main);
    double blocked = seconds_of(
        ledger_watched(process, is_main ? WATCHED_MAIN_BLOCKED : WATCHED_THREADS_BLOCKED));

    /* A request in a queue counts as a call for as long as it is in flight, whatever its thread
     * does meanwhile. */
    if (values[LEDGER_UNBOOKED_READ] || values[LEDGER_UNBOOKED_WRITTEN])
        in_calls = fmin(in_calls, blocked + seconds_of(process->own[LEDGER_SYSTEM_TIME]) * share);

    threads->in_calls += in_calls;
    threads->blocked += blocked;
    threads->running += running;
    threads->in_faults += seconds_of(process->fault_ns) * share;
    threads->on_processor += used * share;
}

/* The share of their running that was in calls. A call that waited for a processor took longer by
 * the probes' clock, and that is no I/O, unless the helpers themselves kept the processors busy. */
static double share_in_calls(const struct threads *threads)
{
    double share = ratio(fmax(threads->in_calls - threads->blocked, 0), threads->running);
    double span =
        threads->awaited > 0 ? fmin(threads->awaited, threads->running) : threads->running;

    return fmin(share, 1) * fmin(ratio(threads->on_processor, span), 1);
}

static double share_in_faults(const struct threads *threads)
{
    return fmin(ratio(threads->in_faults, threads->running), 1 - share_in_calls(threads));
}

static double share_in_io(const struct threads *threads)
{
    return share_in_calls(threads) + share_in_faults(threads);
}

/* Leads. */

/* The command, or several in a merged log; or the ranks. */
struct leads {
    double seconds[WAIT_KINDS];
    struct buffer lives;
};

/* What is needed only while the waits are found. */
struct reckoning {
    struct waits *waits;
    const struct usage *usage;
    struct threads children; /* the main threads of all that are no leads */
    struct threads others;
    struct leads commands;
    struct leads ranks;
    double sampled_stall; /* of all leads, before and after the scheduler's count corrects it */
    double corrected_stall;
};

/* Ranks wait for the slowest, so in each part of the run the job loses what that one does. */
static void add_to_timeline(struct reckoning *work, const struct stats_entry *entry,
                            struct interval life, double unblocked, double correction)
{
    double timeline[RUN_BINS] = {0};

    run_bins_spread(timeline, work->usage, life, unblocked);
    for (unsigned counter = WAITS_FILE_CALLS; waits_is_stall(counter); counter++)
        run_bins_add_waits(timeline, work->usage, entry, counter, correction);
    for (size_t i = 0; i < RUN_BINS; i++)
        work->waits->timeline[i] = fmax(work->waits->timeline[i], timeline[i]);
}

/* The samples tell what a lead waited for, and the scheduler exactly how long it did in all. */
static double correction_of(const struct stats_entry *entry)
{
    double total = seconds_of(value_of(entry, WAITS_TOTAL));
    double sampled = total - seconds_of(value_of(entry, WAITS_RUNNING));
    double exact = total - seconds_of(value_of(entry, WAITS_SCHEDULED));

    if (sampled <= 0 || exact == total)
        return 1;
    return fmin(fmax(exact / sampled, 1 / largest_correction),
                fmin(largest_correction, total / sampled));
}

static void add_lead(struct reckoning *work, const struct process_ledger *process)
{
    const struct stats_entry *entry = waits_of(process);
    struct leads *leads = value_of(entry, WAITS_IS_RANK) ? &work->ranks : &work->commands;
    struct interval life = {
        usage_seconds_at(work->usage, value_of(entry, WAITS_START)),
        usage_seconds_at(work->usage, ledger_watched(process, WATCHED_LAST_SEEN))};
    struct threads own = {0};
    double correction = correction_of(entry);
    double running = seconds_of(value_of(entry, WAITS_TOTAL));

    for (unsigned counter = WAITS_CHILD_RUNNING; counter <= WAITS_OTHER; counter++) {
        double sampled = seconds_of(value_of(entry, counter));

        leads->seconds[waits_kind_of(counter)] += correction * sampled;
        running -= correction * sampled;
        work->sampled_stall += waits_is_stall(counter) ? sampled : 0;
        work->corrected_stall += waits_is_stall(counter) ? correction * sampled : 0;
    }

    add_threads(&own, process, true);
    own.blocked *= correction;
    own.running = fmax(own.running + running - seconds_of(value_of(entry, WAITS_RUNNING)), 0);

    double for_children = correction * seconds_of(value_of(entry, WAITS_CHILD_RUNNING));
    double for_threads = correction * seconds_of(value_of(entry, WAITS_THREAD_RUNNING));
    double in_helpers =
        for_children * work->waits->children_in_io + for_threads * work->waits->threads_in_io;
    double unblocked = running * share_in_io(&own) + in_helpers;

    work->waits->leads++;
    work->waits->hidden_seconds += seconds_of(value_of(entry, WAITS_HIDDEN)) - in_helpers;
    work->waits->summed_seconds += unblocked;
    work->waits->busy_fault_seconds += running * share_in_faults(&own) +
                                       for_children * share_in_faults(&work->children) +
                                       for_threads * share_in_faults(&work->others);

    leads->seconds[WAIT_COMPUTING] += running - unblocked;
    leads->seconds[WAIT_FILE_CALLS] += running * share_in_calls(&own);
    leads->seconds[WAIT_PAGE_FAULTS] += running * share_in_faults(&own);
    leads->seconds[WAIT_HELPERS_IO] += in_helpers;

    life.end = fmax(life.end, life.start + seconds_of(value_of(entry, WAITS_TOTAL)));
    buffer_add(&leads->lives, &life, sizeof life);
    add_to_timeline(work, entry, life, unblocked, correction);
}

/* Gives `to` up to so many of the seconds of some kinds, in their order. They end with WAIT_KINDS.
 */
static void set_apart(double *waits, enum wait_kind to, double seconds, const enum wait_kind *kinds)
{
    for (; *kinds != WAIT_KINDS; kinds++) {
        double part = fmin(seconds, fmax(waits[*kinds], 0));

        waits[*kinds] -= part;
        waits[to] += part;
        seconds -= part;
    }
}

/* A rank that waits for others spins, or else sleeps or polls a socket. */
static void set_messages_apart(struct leads *leads, double seconds)
{
    set_apart(leads->seconds, WAIT_OTHER_RANKS, seconds,
              (enum wait_kind[]){WAIT_COMPUTING, WAIT_SOCKETS, WAIT_SLEEP, WAIT_OTHER, WAIT_KINDS});
}

/* A stop is mostly a wait, and else the kernel's work. Ranks are taken to have an equal part. */
static void set_stops_apart(struct waits *waits, const struct ledger *ledger, size_t rank_leads)
{
    waits->stopped_seconds = seconds_of(ledger->tracer[TRACER_DELAY]) / (double)MAX(rank_leads, 1);
    set_apart(waits->seconds, WAIT_STOPS, waits->stopped_seconds,
              (enum wait_kind[]){WAIT_OTHER, WAIT_COMPUTING, WAIT_KINDS});
}

static int by_start(const void *a, const void *b)
{
    return COMPARE(((const struct interval *)a)->start, ((const struct interval *)b)->start);
}

/* Leads that ran side by side count as their mean, and those that took turns add up. */
static bool add_leads(struct waits *waits, struct leads *leads)
{
    double covered = 0;
    double end = -INFINITY;
    double total = 0;

    BUFFER_SORT(struct interval, &leads->lives, by_start);
    BUFFER_EACH (const struct interval, life, &leads->lives) {
        covered += fmax(life->end - fmax(life->start, end), 0);
        end = fmax(end, life->end);
    }

    for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++)
        total += leads->seconds[kind];
    for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++)
        waits->seconds[kind] += fmax(leads->seconds[kind], 0) * fmin(ratio(covered, total), 1);

    bool fits = !leads->lives.failed;

    buffer_free(&leads->lives);
    return fits;
}

/* The job. */

bool waits_were_refused(const struct process_ledger *process)
{
    return seconds_of(ledger_watched(process, WATCHED_REFUSED)) >= least_refusal;
}

/* Without an observer, only a lead's own calls are sure to have held it up. Of a log without
 * ledgers, it isn't known whose they were. */
static double unobserved_stall(const struct ledger *ledger, const struct usage *usage)
{
    double longest = ledger->processes.size ? 0 : usage->io_seconds - usage->lateness.seconds;

    EACH_LEDGER (each, ledger)
        if ((*each)->is_mpi_rank || !(*each)->parent)
            longest = fmax(longest, seconds_of(ledger_main_call_ns(*each)));
    return fmin(fmax(longest, 0), usage->io_seconds);
}

static void add_uncounted(struct waits *waits, const struct process_ledger *process)
{
    double in_calls = fmax(
        seconds_of(ledger_blocked_ns(process)) - seconds_of(process->values[LEDGER_CALL_TIME]), 0);

    waits->uncounted_call_seconds += in_calls;
    waits->uncounted_seconds +=
        in_calls + seconds_of(ledger_watched(process, WATCHED_FAULTING) + process->fault_ns);
}

/* No stall shows while a lead polls its helpers between sleeps. Helpers that have kept ahead of it
 * have to pause now and then. */
static bool may_be_polling(const struct waits *waits, const struct ledger *ledger,
                           const struct usage *usage)
{
    double sleep = waits->seconds[WAIT_SLEEP];
    double busiest = 0;

    EACH_LEDGER (each, ledger)
        busiest = fmax(busiest, seconds_of(ledger_watched(*each, WATCHED_UNBROKEN_HELP)));
    return waits->stall_seconds < usage->io_seconds / 2 && sleep > waits->stall_seconds &&
           sleep > waits->seconds[WAIT_COMPUTING] && busiest >= polled_share * (sleep - last_nap);
}

/* Ranks spin in a collective call, which looks like computing. The probes know how much of it was a
 * library's work, and how much was waiting for a late rank. */
static void add_collectives(struct waits *waits, const struct usage *usage)
{
    double *computing = &waits->seconds[WAIT_COMPUTING];

    waits->library_seconds = fmin(usage->lateness.library_seconds, *computing);
    *computing -= waits->library_seconds;
    waits->seconds[WAIT_FILE_CALLS] += waits->library_seconds;
    waits->stall_seconds += waits->library_seconds;
    run_bins_spread(waits->timeline, usage, (struct interval){0, usage->run_seconds},
                    waits->library_seconds);

    double waiting = fmin(usage->lateness.mean_seconds, *computing);

    *computing -= waiting;
    waits->seconds[WAIT_OTHER_RANKS] += waiting;
}

static void find_stall(struct waits *waits, const struct ledger *ledger, const struct usage *usage)
{
    for (enum wait_kind kind = WAIT_FILE_CALLS; kind <= WAIT_HELPERS_IO; kind++)
        waits->stall_seconds += waits->seconds[kind];

    waits->stall_seconds = fmax(waits->stall_seconds, run_bins_sum(waits->timeline));
    waits->job_weight = fmin(ratio(waits->stall_seconds, waits->summed_seconds), 1);
    if (usage->has_collectives)
        add_collectives(waits, usage);
    if (!waits->is_whole)
        waits->stall_seconds = fmax(waits->stall_seconds, unobserved_stall(ledger, usage));
    waits->stall_seconds = fmin(waits->stall_seconds, usage->run_seconds);
    waits->is_measured = waits->is_whole && usage->run_seconds >= least_measured_run &&
                         !may_be_polling(waits, ledger, usage);
}

bool waits_find(struct waits *waits, const struct ledger *ledger, const struct usage *usage)
{
    struct reckoning work = {.waits = waits, .usage = usage};
    size_t mpi_ranks = 0;
    double in_messages = 0;
    bool was_refused = false;

    EACH_LEDGER (each, ledger) {
        if (!waits_of(*each))
            add_threads(&work.children, *each, true);
        add_threads(&work.others, *each, false);
        work.children.awaited += seconds_of(value_of(waits_of(*each), WAITS_CHILD_RUNNING));
        work.others.awaited += seconds_of(value_of(waits_of(*each), WAITS_THREAD_RUNNING));
        mpi_ranks += (*each)->is_mpi_rank;
        in_messages += seconds_of((*each)->values[LEDGER_MESSAGE_TIME]);
        add_uncounted(waits, *each);
        was_refused |= waits_were_refused(*each);
    }

    waits->children_in_io = share_in_io(&work.children);
    waits->threads_in_io = share_in_io(&work.others);
    EACH_LEDGER (each, ledger)
        if (waits_of(*each))
            add_lead(&work, *each);

    /* Ranks on other hosts have no observer, unless each is started by `iotree run`. */
    size_t rank_leads = BUFFER_COUNT(struct interval, &work.ranks.lives);

    waits->is_observed = rank_leads > 0 || work.commands.lives.size > 0;
    waits->is_whole = waits->is_observed && !was_refused && mpi_ranks <= MAX(rank_leads, 1);
    set_messages_apart(rank_leads ? &work.ranks : &work.commands,
                       in_messages * fmin(ratio((double)MAX(rank_leads, 1), (double)mpi_ranks), 1));

    bool has_commands = add_leads(waits, &work.commands);
    bool has_ranks = add_leads(waits, &work.ranks);

    set_stops_apart(waits, ledger, rank_leads);
    waits->hidden_seconds +=
        work.children.running * waits->children_in_io + work.others.running * waits->threads_in_io;
    waits->hidden_seconds = fmax(waits->hidden_seconds, 0);
    waits->summed_seconds += work.corrected_stall;
    waits->sample_weight = work.sampled_stall > 0 ? work.corrected_stall / work.sampled_stall : 1;
    find_stall(waits, ledger, usage);
    return has_commands && has_ranks && waited_paths_list(&waits->paths, ledger, NULL);
}

void waits_free(struct waits *waits)
{
    buffer_free(&waits->paths);
}
