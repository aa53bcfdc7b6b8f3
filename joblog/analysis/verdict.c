#include "joblog/analysis/verdict.h"

#include "base/human.h"
#include "joblog/analysis/document.h"

#include <inttypes.h>
#include <math.h>

enum { LONGEST_PATH = 60 };

/* The observer looks every 10 ms at best, so a shorter stall may be chance. */
static const double least_stall = 0.05;

/* A wait on sockets or other ranks is named from this share of the run on. */
static const double large_share = 0.25;

/* A small share of a wide job still costs a site this much, and is then named. */
static const double many_rank_hours = 100;

static void add_share(struct buffer *verdict, const struct usage *usage, double seconds)
{
    double share = ratio(seconds, usage->own_seconds);

    buffer_add_text(verdict, human_seconds(seconds).text);
    if (job_info_run_seconds(&usage->reader->log.job) > 0)
        buffer_format(verdict, ", %.*f%% of the %s run%s", share < 0.1, 100 * share,
                      human_seconds(usage->own_seconds).text,
                      usage->own_seconds < usage->run_seconds ? " without its stops" : "");
}

/* The time in counted calls, without any waiting for a late rank. */
static double busy_seconds(const struct usage *usage)
{
    return fmax(usage->io_seconds - usage->lateness.seconds, 0);
}

/* What helpers spent in calls may have held nobody up. */
static void add_cost(struct buffer *verdict, const struct analysis *analysis)
{
    const struct usage *usage = &analysis->usage;
    bool matters = findings_io_matters(usage);

    buffer_add_text(verdict, matters && usage->is_loss_a_bound ? " took up to " : " took ");

    /* A large share of a very short run would read as a contradiction. */
    if (!matters && busy_seconds(usage) >= LEAST_IO_SHARE * usage->own_seconds)
        buffer_format(verdict, "%s in all", human_seconds(busy_seconds(usage)).text);
    else
        add_share(verdict, usage, busy_seconds(usage));
}

static bool stall_matters(const struct analysis *analysis)
{
    double stall = analysis->waits.stall_seconds;

    return analysis->waits.is_observed && stall >= least_stall &&
           stall >= LEAST_IO_SHARE * analysis->usage.own_seconds;
}

static bool is_mostly_uncounted(const struct analysis *analysis)
{
    return stall_matters(analysis) &&
           analysis->waits.stall_seconds > 2 * analysis->usage.io_seconds;
}

static void add_loss(struct buffer *verdict, const struct analysis *analysis)
{
    const struct waits *waits = &analysis->waits;

    buffer_add_text(verdict, "File I/O");
    if (waits->is_measured || is_mostly_uncounted(analysis)) {
        buffer_add_text(verdict, " stalled the job for ");
        add_share(verdict, &analysis->usage, waits->stall_seconds);
    } else {
        add_cost(verdict, analysis);
    }
}

/* Says where the observer saw a stall that the probes didn't. */
static void add_uncounted(struct buffer *verdict, const struct waits *waits, bool is_attached)
{
    const struct waited_path *first = waits->paths.size ? (const void *)waits->paths.bytes : NULL;
    uint64_t in_calls = 0;
    uint64_t in_faults = 0;

    BUFFER_EACH (const struct waited_path, path, &waits->paths) {
        in_calls += path->values[WAITED_CALL_STALL];
        in_faults += path->values[WAITED_FAULT_STALL];
    }

    buffer_add_text(verdict, in_faults > in_calls ? ", mostly in page faults"
                             : is_attached        ? ", mostly in file calls"
                                                  : ", mostly in calls that the probes don't see");
    if (first && *first->path && 2 * waited_stall_ns(first) > in_calls + in_faults) {
        buffer_add_text(verdict, ", on ");
        human_add_path(verdict, first->path, LONGEST_PATH);
    }
}

/* Appends what forbids an all-clear, and gives whether anything does. */
static bool add_doubt(struct buffer *doubt, const json_object *document,
                      const struct analysis *analysis)
{
    const struct ledger *ledger = &analysis->ledger;
    const json_object *rings = json_get(json_get(document, "blind_spots"), "io_uring");
    double while_asleep =
        fmin(analysis->waits.uncounted_seconds, analysis->waits.seconds[WAIT_SLEEP]);

    if (ledger_bytes_matter(ledger, analysis_mapped_bytes(analysis)))
        buffer_format(doubt, "%s moved in calls that no probe saw",
                      human_bytes(ledger_unexplained_bytes(ledger)).text);
    else if (ledger_time_matters(ledger, analysis->usage.own_seconds))
        buffer_format(doubt, "%s in the kernel is unexplained",
                      human_seconds(ledger->unexplained_seconds).text);
    else if (while_asleep >= fmax(least_stall, LEAST_IO_SHARE * analysis->usage.own_seconds))
        buffer_format(doubt, "its helpers had %s of page faults or unseen calls while it slept",
                      human_seconds(while_asleep).text);
    else if (json_get_count(rings, "times") > 0)
        buffer_add_text(doubt, "some of its io_uring could not be followed");
    return doubt->size > 0;
}

static bool is_large(const struct analysis *analysis, double seconds)
{
    return seconds >= fmax(large_share * analysis->usage.own_seconds, 2 * least_stall);
}

/* The larger of the waits on sockets and for other ranks, or WAIT_KINDS if neither is large. */
static enum wait_kind large_wait(const struct analysis *analysis)
{
    const double *seconds = analysis->waits.seconds;
    enum wait_kind kind =
        seconds[WAIT_SOCKETS] > seconds[WAIT_OTHER_RANKS] ? WAIT_SOCKETS : WAIT_OTHER_RANKS;

    return is_large(analysis, seconds[kind]) ? kind : WAIT_KINDS;
}

static void add_slowness(struct buffer *verdict, const struct analysis *analysis, bool is_attached,
                         const char *doubt)
{
    const struct account *const *costliest =
        analysis->findings.told.size ? (const void *)analysis->findings.told.bytes : NULL;
    bool is_uncounted =
        is_mostly_uncounted(analysis) &&
        (!costliest || 2 * (*costliest)->total.seconds < analysis->waits.stall_seconds);

    add_loss(verdict, analysis);
    if (is_uncounted)
        add_uncounted(verdict, &analysis->waits, is_attached);

    if (costliest)
        buffer_format(verdict, "; %s cause is %s",
                      is_uncounted || 3 * (*costliest)->total.seconds < analysis->usage.lost_seconds
                          ? "one"
                          : "the main",
                      (*costliest)->rule->cause);
    else if (!is_uncounted && *doubt)
        buffer_format(verdict, ", and %s", doubt);
    else if (!is_uncounted)
        buffer_add_text(verdict, ", but no wasteful pattern shows");
}

/* Sockets may lead to an object store, so a long wait on them gets no all-clear either. */
static void add_all_clear(struct buffer *verdict, const struct analysis *analysis, bool is_whole)
{
    const struct usage *usage = &analysis->usage;

    if (usage->files.size == 0 && usage->io_seconds == 0) {
        buffer_add_text(verdict, "Nothing was recorded: the log has no file I/O to judge");
    } else if (usage->files.size == 0) {
        buffer_add_text(verdict, "Nothing was recorded of any data file; other file calls");
        add_cost(verdict, analysis);
    } else if (large_wait(analysis) == WAIT_SOCKETS) {
        buffer_add_text(verdict, "File I/O");
        add_cost(verdict, analysis);
    } else {
        buffer_format(verdict, "File I/O isn't the problem%s: it",
                      is_whole ? "" : ", as far as this log shows");
        if (usage->hidden_seconds > 0 && busy_seconds(usage) >= LEAST_IO_SHARE * usage->own_seconds)
            buffer_format(verdict, " took %s, but the job %s meanwhile",
                          human_seconds(busy_seconds(usage)).text,
                          analysis->waits.seconds[WAIT_COMPUTING] >= usage->hidden_seconds / 2
                              ? "computed"
                              : "slept or waited for other things");
        else
            add_cost(verdict, analysis);
    }
}

static void add_other_waits(struct buffer *verdict, const struct analysis *analysis)
{
    const struct lateness *late = &analysis->usage.lateness;
    enum wait_kind kind = large_wait(analysis);

    if (is_large(analysis, late->seconds)) {
        buffer_format(verdict, " Ranks waited up to %s in collective calls for ",
                      human_seconds(late->seconds).text);
        if (late->rank >= 0)
            buffer_format(verdict, "rank %" PRId64 ", which came late.", late->rank);
        else
            buffer_add_text(verdict, "others that came late.");
    } else if (kind != WAIT_KINDS) {
        buffer_format(verdict,
                      kind == WAIT_SOCKETS ? " The job waited %s on sockets."
                                           : " A rank waited %s for other ranks, on average.",
                      human_seconds(analysis->waits.seconds[kind]).text);
    }
}

void verdict_add(json_object *document, const struct analysis *analysis, bool is_whole)
{
    const struct usage *usage = &analysis->usage;
    bool is_attached = document_is_attached(document);
    bool is_slow = stall_matters(analysis) || analysis->findings.told.size > 0 ||
                   (findings_io_matters(usage) && usage->files.size > 0);
    struct buffer verdict = {0};
    struct buffer doubt = {0};
    bool has_doubt = add_doubt(&doubt, document, analysis);

    if (is_slow) {
        add_slowness(&verdict, analysis, is_attached, buffer_text(&doubt));
    } else if (has_doubt) {
        buffer_format(&verdict, "File I/O can't be ruled out: %s", buffer_text(&doubt));
    } else if (is_attached) {
        buffer_add_text(&verdict, "While it was watched, file I/O stalled the job for only ");
        add_share(&verdict, usage, analysis->waits.stall_seconds);
    } else {
        add_all_clear(&verdict, analysis, is_whole);
        if (analysis->load.total.rank_hours >= many_rank_hours)
            buffer_format(&verdict, ", though over all ranks that is %s rank-hours",
                          human_count((uint64_t)analysis->load.total.rank_hours).text);
    }
    buffer_add_char(&verdict, '.');

    add_other_waits(&verdict, analysis);
    json_take_text(document, "verdict", &verdict);
    buffer_free(&doubt);
}
