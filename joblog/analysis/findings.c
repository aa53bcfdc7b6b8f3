#include "joblog/analysis/findings.h"

#include "base/human.h"
#include "joblog/analysis/ledger.h"

#include <stdio.h>
#include <stdlib.h>

_Static_assert((int)RULES <= (int)FINDINGS_ROOM, "every rule can fire");

enum { VERDICT_ROOM = 512, NAMES_LIKE_A_LISTING = 500 };

/* I/O matters from these on, and a finding from the next three. */
static const double least_io_share = 0.05;
static const double least_io_seconds = 0.01;
static const double least_share_of_run = 0.02;
static const double least_share_of_io = 0.05;
static const double least_seconds = 0.005;

/* What takes this long is told, however few the calls. */
static const double long_seconds = 1;

static bool io_matters(const struct usage *usage)
{
    return usage->io_seconds >= least_io_seconds &&
           usage->io_seconds >= least_io_share * usage->run_seconds;
}

static bool is_worth_telling(const struct ledger *ledger, enum rule_id rule)
{
    const struct usage *usage = ledger->usage;
    const struct charge *total = &ledger->accounts[rule].total;
    uint64_t calls =
        total->calls + (rule == RULE_LISTING ? total->amount / NAMES_LIKE_A_LISTING : 0);

    return io_matters(usage) && total->seconds >= least_seconds &&
           total->seconds >= least_share_of_run * usage->run_seconds &&
           total->seconds >= least_share_of_io * usage->io_seconds &&
           (calls >= rules[rule].least_calls || total->seconds >= long_seconds);
}

static bool add_finding(struct findings *findings, const struct ledger *ledger, enum rule_id rule)
{
    struct finding *finding = &findings->list[findings->count++];
    struct buffer evidence = {0};

    *finding = (struct finding){
        .rule = rules[rule].name,
        .seconds = ledger->accounts[rule].total.seconds,
        .message = rules[rule].message,
        .advice = rules[rule].advice,
    };

    rule_add_evidence(&evidence, ledger, rule);
    if (!evidence.failed)
        finding->evidence = arena_copy_text(&findings->memory, evidence.bytes, evidence.size);
    buffer_free(&evidence);

    finding->place_count = ledger_places(ledger, rule, finding->places);
    for (struct finding_place *place = finding->places;
         place < finding->places + finding->place_count; place++)
        if (!(place->path = arena_copy_text(&findings->memory, place->path, strlen(place->path))))
            return false;
    return finding->evidence != NULL;
}

static int costliest_first(const void *a, const void *b)
{
    double x = ((const struct finding *)a)->seconds;
    double y = ((const struct finding *)b)->seconds;

    return (x < y) - (x > y);
}

/* Whether there may be much I/O that the log doesn't have. */
static bool is_incomplete(const struct profile *profile, const struct log_reader *log)
{
    bool is_partial = profile->unprobed || profile->missed_calls > 0;

    for (unsigned id = 0; id < MODULE_IDS; id++)
        is_partial |= log_module_is_partial(log, id) && !module_is_trace(&modules[id]);
    for (unsigned kind = 0; kind < BLIND_SPOT_COUNTERS_COUNT; kind++)
        is_partial |= profile->blind_spots[kind].times > 0;
    return is_partial;
}

static bool is_darshans(const struct log_reader *log)
{
    return !job_info_value(&log->job, JOB_KEY_RELEASE);
}

static bool add_verdict(struct findings *findings, const struct profile *profile,
                        const struct log_reader *log)
{
    const struct usage *usage = &profile->usage;
    double percent = 100 * usage_io_share(usage);
    bool is_whole = !is_incomplete(profile, log) && !is_darshans(log) && !profile->mapped_files;
    const char *opening = is_whole ? "I/O isn't the problem: it"
                                   : "I/O isn't the problem, as far as this log shows: it";
    char share[64] = "";
    char ending[VERDICT_ROOM / 2] = "";
    char text[VERDICT_ROOM];

    /* A large share of a very short run would read as a contradiction. */
    if (!io_matters(usage) && usage_io_share(usage) >= least_io_share)
        snprintf(share, sizeof share, " in all");
    else if (job_info_run_seconds(&log->job) > 0)
        snprintf(share, sizeof share, ", %.*f%% of the %s run", percent < 10, percent,
                 human_seconds(usage->run_seconds).text);
    if (findings->count > 0)
        snprintf(ending, sizeof ending, "; the costliest cause is %s", findings->list->rule);
    else if (io_matters(usage))
        snprintf(ending, sizeof ending, ", but no wasteful pattern shows");

    snprintf(text, sizeof text, "%s took %s%s%s.", io_matters(usage) ? "I/O" : opening,
             human_seconds(usage->io_seconds).text, share, ending);
    findings->verdict = arena_copy_text(&findings->memory, text, strlen(text));
    return findings->verdict != NULL;
}

static void add_lacks(struct findings *findings, const struct profile *profile,
                      const struct log_reader *log)
{
    const char **lack = findings->lacks;

    if (is_darshans(log))
        *lack++ = "Darshan's logs lack listings, failed look-ups, locks, start-up and the time of "
                  "syncs.";
    else if (profile->processes.total == 0 && profile->usage.files)
        *lack++ =
            "Without its trailer, the log lacks listings, failed look-ups, locks and start-up.";
    if (is_incomplete(profile, log))
        *lack++ = "The log is incomplete, so a cause may be missing or cost more than it seems.";
    if (job_info_run_seconds(&log->job) <= 0 && profile->usage.files)
        *lack++ = "The log has no run time, so I/O's share of it is unknown.";
    findings->lack_count = (size_t)(lack - findings->lacks);
}

bool findings_make(struct findings *findings, const struct profile *profile,
                   const struct log_reader *log)
{
    struct ledger ledger;
    bool has_memory = ledger_fill(&ledger, &profile->usage);

    *findings = (struct findings){.io_seconds = profile->usage.io_seconds};
    for (enum rule_id rule = 0; has_memory && rule < RULES; rule++)
        has_memory = !is_worth_telling(&ledger, rule) || add_finding(findings, &ledger, rule);
    ledger_free(&ledger);

    qsort(findings->list, findings->count, sizeof *findings->list, costliest_first);
    add_lacks(findings, profile, log);
    return has_memory && add_verdict(findings, profile, log);
}

void findings_free(struct findings *findings)
{
    arena_free(&findings->memory);
}
