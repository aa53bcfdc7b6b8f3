#include "cli/jobs/asking.h"

#include "base/clock.h"
#include "base/human.h"
#include "base/listing.h"
#include "cli/jobs/dates.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_NAMED = 20, SECONDS_BETWEEN_LINES = 10 };

/* Flags */

static struct period_of_time period_of(const struct flag *flag, const char *text)
{
    struct period_of_time period;
    const char *problem = date_read(text, time(NULL), &period);

    if (problem)
        command_refuse("--%s '%s' %s", flag->name, text, problem);
    return period;
}

static void take_since(const struct flag *flag, const char *text)
{
    *(int64_t *)flag->field = period_of(flag, text).start;
}

static void take_until(const struct flag *flag, const char *text)
{
    *(int64_t *)flag->field = period_of(flag, text).end;
}

/* The whole text is a pattern too, since a name may have a comma in it. A shell's completion ends a
 * mount with a slash. */
static void take_patterns(const struct flag *flag, const char *text)
{
    struct span list = span_of(text);
    struct span item;

    if (span_count_items(list) == 0)
        command_refuse("--%s needs a value", flag->name);

    strings_add(flag->field, text);
    while (span_take_item(&list, &item)) {
        while (item.length > 1 && item.start[item.length - 1] == '/')
            item.length--;
        buffer_add(flag->field, item.start, item.length);
        buffer_add_char(flag->field, '\0');
    }
}

void asking_add_flags(struct asking *asking, struct flag *rows)
{
    struct question *question = &asking->question;
    const struct flag dates[] = {
        {"since", 0, "DATE", take_since, &question->since, "only logs that start then or later"},
        {"until", 0, "DATE", take_until, &question->before,
         "only those that start by the end of that day, month or year"},
    };
    const struct flag of_index[] = {
        {"index", 0, "FILE", flag_text, &asking->index_path,
         "where the index is kept, in place of ~/.cache/iotree"},
        {"no-update", 0, NULL, flag_switch, &asking->skips_update,
         "answer from the index as it is, without looking for new logs"},
        {"quiet", 'q', NULL, flag_switch, &asking->is_quiet, "show no progress"},
    };

    rows = mempcpy(rows, dates, sizeof dates);
    for (enum facet_id id = 0; id < FACETS; id++)
        if (facets[id].help)
            *rows++ =
                (struct flag){facets[id].name, 0, "GLOB", take_patterns, &question->patterns[id],
                              facets[id].help};
    memcpy(rows, of_index, sizeof of_index);
}

bool asking_chooses(const struct asking *asking)
{
    bool chooses = asking->question.since || asking->question.before;

    for (enum facet_id id = 0; id < FACETS; id++)
        chooses |= asking->question.patterns[id].size > 0;
    return chooses;
}

const char *asking_why_none(const struct asking *asking)
{
    return asking_chooses(asking) ? "none of its logs is among those chosen" : "has no logs";
}

/* Progress. A terminal gets one line that is written over, and a file a line now and then. */

static struct {
    bool is_terminal;
    uint64_t line_ns;    /* of the latest line, or of the start */
    uint64_t reading_ns; /* when the walk was last seen */
} shown;

static void show_nothing(const struct index_progress *progress)
{
    (void)progress;
}

static void show_progress(const struct index_progress *progress)
{
    uint64_t now_ns = clock_steady_ns();

    if (progress->tried == 0)
        shown.reading_ns = now_ns;
    if (!shown.is_terminal && now_ns - shown.line_ns < SECONDS_BETWEEN_LINES * NS_PER_SECOND)
        return;

    shown.line_ns = now_ns;
    if (progress->tried == 0)
        fprintf(stderr, "iotree: found %" PRIu64 " logs, %" PRIu64 " of them new", progress->found,
                progress->wanted);
    else
        fprintf(stderr, "iotree: read %" PRIu64 " of %" PRIu64 " new logs, about %s to go",
                progress->tried, progress->wanted,
                human_ns((now_ns - shown.reading_ns) / progress->tried *
                         (progress->wanted - progress->tried))
                    .text);
    fputs(shown.is_terminal ? "\033[K\r" : "\n", stderr);
}

static void update(struct asking *asking)
{
    struct index_progress progress = {0};
    uint64_t start_ns = shown.line_ns = shown.reading_ns = clock_steady_ns();

    shown.is_terminal = isatty(STDERR_FILENO);

    bool is_updated =
        index_update(&asking->index, &progress, asking->is_quiet ? show_nothing : show_progress);

    if (shown.is_terminal && shown.line_ns != start_ns)
        fputs("\033[K", stderr);
    if (is_updated && !asking->is_quiet && progress.added + progress.removed > 0)
        command_error("the index gained %" PRIu64 " log%s and lost %" PRIu64 ", in %s",
                      progress.added, human_plural(progress.added, "s"), progress.removed,
                      human_ns(clock_steady_ns() - start_ns).text);
}

static void name_skipped(void *context, const char *path, const char *problem)
{
    struct asking *asking = context;

    if (asking->skipped++ < MOST_NAMED)
        command_error("skipped %s/%s: %s", asking->index.folder, path, problem);
}

/* NULL if there is none, as for a service without a home. */
static const char *place_in_cache(struct asking *asking, const char *folder)
{
    int error = index_add_cache_path(&asking->cache_path, folder);

    if (error)
        command_error("can't keep an index in %s: %s; all logs are read each time, unless --index "
                      "names a file",
                      buffer_text(&asking->cache_path), strerror(error));
    return error ? NULL : buffer_text(&asking->cache_path);
}

bool asking_begin(struct asking *asking, const char *folder)
{
    const struct question *question = &asking->question;
    struct log_index *index = &asking->index;
    const char *path = asking->index_path;

    if (question->before && question->before <= question->since)
        command_refuse("--until is before --since");
    if (path && !*path)
        command_refuse("--index needs a value");

    if (index_open(index, path ? path : place_in_cache(asking, folder), folder) &&
        !asking->skips_update)
        update(asking);

    index_list_skipped(index, name_skipped, asking);
    if (asking->skipped > MOST_NAMED)
        command_error("skipped %" PRIu64 " more; the table `skipped` of the index %s has them all",
                      asking->skipped - MOST_NAMED, index->path);

    asking->is_whole = index_is_whole(index);
    if (!asking->is_whole && !index_failed(index))
        command_error("no update of the index has come to its end, so logs may be missing");
    return !index_failed(index);
}

int asking_end(struct asking *asking)
{
    int status =
        index_failed(&asking->index) ? command_error("%s", asking->index.problem) : EXIT_SUCCESS;

    index_close(&asking->index);
    question_free(&asking->question);
    buffer_free(&asking->cache_path);
    return status;
}
