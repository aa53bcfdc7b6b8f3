#include "joblog/analysis/kernel_keys.h"

#include "joblog/analysis/wait_timeline.h"
#include "stats/schema/posix.h"

#include <stdlib.h>

enum { MOST_PROCESSES = 10, MOST_PATHS = 10, MOST_PATHS_OF_A_PROCESS = 3, MOST_PROGRAMS = 8 };

const struct wait_words wait_words[WAIT_KINDS] = {
    [WAIT_COMPUTING] = {"computing", "computing"},
    [WAIT_FILE_CALLS] = {"file_calls", "file calls"},
    [WAIT_PAGE_FAULTS] = {"page_faults", "page faults"},
    [WAIT_HELPERS_IO] = {"helpers_io", "helpers' I/O"},
    [WAIT_SOCKETS] = {"sockets", "sockets"},
    [WAIT_OTHER_RANKS] = {"other_ranks", "other ranks"},
    [WAIT_SLEEP] = {"sleep", "sleep"},
    [WAIT_STOPS] = {"stops", "the tracer's stops"},
    [WAIT_OTHER] = {"other", "other waits"},
};

static void put_figures(json_object *parent, const uint64_t *figures, const uint64_t *unexplained)
{
    json_put_count(parent, "read", figures[LEDGER_READ]);
    json_put_count(parent, "written", figures[LEDGER_WRITTEN]);
    json_put_count(parent, "storage_read", figures[LEDGER_STORAGE_READ]);
    json_put_count(parent, "storage_written", figures[LEDGER_STORAGE_WRITTEN]);
    json_put_count(parent, "unexplained_read", unexplained[READING]);
    json_put_count(parent, "unexplained_written", unexplained[WRITING]);
    json_put_count(parent, "major_faults", figures[LEDGER_MAJOR_FAULTS]);
    json_put_ns(parent, "user_time", figures[LEDGER_USER_TIME]);
    json_put_ns(parent, "system_time", figures[LEDGER_SYSTEM_TIME]);
}

static void put_kernel(json_object *kernel, const struct analysis *analysis)
{
    const struct ledger *ledger = &analysis->ledger;
    uint64_t taken =
        ledger->counted[READING] + ledger->unexplained[READING] + analysis_mapped_bytes(analysis);

    put_figures(kernel, ledger->figures, ledger->unexplained);
    json_put_count(kernel, "other_read", ledger->other[READING]);
    json_put_count(kernel, "other_written", ledger->other[WRITING]);
    json_put_count(kernel, "cached_read", excess(taken, ledger->figures[LEDGER_STORAGE_READ]));
    json_put_real(kernel, "unexplained_time", ledger->unexplained_seconds);
}

void kernel_keys_put_paths(json_object *list, const struct buffer *paths, size_t most)
{
    BUFFER_EACH (const struct waited_path, path, paths) {
        if (json_length(list) == most)
            break;

        json_object *item = json_put_object(list, NULL);

        json_put_text(item, "path", path->path);
        json_put_ns(item, "stall_time", waited_stall_ns(path));
        json_put_ns(item, "call_time", path->values[WAITED_CALL_TIME]);
        json_put_ns(item, "fault_time", path->values[WAITED_FAULT_TIME]);
    }
}

/* Processes. */

/* A byte is taken to be worth a nanosecond. */
static uint64_t weight_of(const struct process_ledger *process)
{
    return ledger_blocked_ns(process) + ledger_watched(process, WATCHED_FAULTING) +
           process->own[LEDGER_READ] + process->own[LEDGER_WRITTEN];
}

static uint64_t unexplained_of(const struct process_ledger *process)
{
    return process->unexplained[READING] + process->unexplained[WRITING];
}

struct weighed {
    uint64_t weight;
    const struct process_ledger *process;
};

static int heaviest_first(const void *a, const void *b)
{
    return COMPARE(((const struct weighed *)b)->weight, ((const struct weighed *)a)->weight);
}

/* Those that have any weight. The caller frees the list. */
static struct buffer rank_processes(const struct ledger *ledger,
                                    uint64_t (*weigh)(const struct process_ledger *process))
{
    struct buffer list = {0};

    EACH_LEDGER (each, ledger) {
        const struct weighed item = {weigh(*each), *each};

        if (item.weight)
            buffer_add(&list, &item, sizeof item);
    }
    BUFFER_SORT(struct weighed, &list, heaviest_first);
    return list;
}

static void put_ledgers(json_object *list, const struct ledger *ledger)
{
    struct buffer ranked = rank_processes(ledger, weight_of);

    BUFFER_EACH (const struct weighed, each, &ranked) {
        if (json_length(list) == MOST_PROCESSES)
            break;

        const struct process_ledger *process = each->process;
        json_object *item = json_put_object(list, NULL);
        struct buffer paths = {0};

        json_put_count(item, "pid", process->pid);
        json_put_text(item, "program", process->program);
        put_figures(item, process->own, process->unexplained);
        json_put_ns(item, "call_time", ledger_blocked_ns(process));
        json_put_ns(item, "fault_time", ledger_watched(process, WATCHED_FAULTING));
        waited_paths_list(&paths, ledger, process);
        kernel_keys_put_paths(json_put_array(item, "waited_files"), &paths,
                              MOST_PATHS_OF_A_PROCESS);
        buffer_free(&paths);
    }
    buffer_free(&ranked);
}

/* Adds a name to a short list that lacks it. */
static void put_program(json_object *list, const char *program, const char *suffix)
{
    struct buffer name = {0};
    bool is_wanted = json_length(list) < MOST_PROGRAMS;

    BUFFER_JOIN(&name, program, suffix);
    JSON_EACH (known, list)
        is_wanted &= strcmp(json_object_get_string(known), buffer_text(&name)) != 0;
    if (is_wanted)
        json_put_text(list, NULL, buffer_text(&name));
    buffer_free(&name);
}

/* What a child moved after it was last seen is left with its parent. */
static void put_unexplained_programs(json_object *list, const struct ledger *ledger)
{
    struct buffer ranked = rank_processes(ledger, unexplained_of);
    uint64_t all = ledger_unexplained_bytes(ledger);
    uint64_t named = 0;

    BUFFER_EACH (const struct weighed, each, &ranked) {
        if (named >= all - all / 10)
            break;

        put_program(list, each->process->program,
                    each->process->values[LEDGER_HAS_REAPED] ? " or its children" : "");
        named += each->weight;
    }
    buffer_free(&ranked);
}

void kernel_keys_put_refused(json_object *list, const struct ledger *ledger)
{
    EACH_LEDGER (each, ledger)
        if (waits_were_refused(*each))
            put_program(list, (*each)->program, "");
}

void kernel_keys_put_bins(json_object *parent, const char *key, const double *bins)
{
    json_object *list = json_put_array(parent, key);

    for (size_t i = 0; i < RUN_BINS; i++)
        json_put_real(list, NULL, bins[i]);
}

static void put_waits(json_object *document, const struct waits *waits)
{
    json_object *kinds = json_put_object(document, "waits");

    for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++)
        json_put_real(kinds, wait_words[kind].key, waits->seconds[kind]);
    kernel_keys_put_bins(document, "stall_timeline", waits->timeline);
}

static void put_wait_timeline(json_object *document, const struct analysis *analysis)
{
    struct wait_timeline timeline;

    if (!analysis->waits.is_observed ||
        !wait_timeline_make(&timeline, &analysis->waits, &analysis->ledger, &analysis->usage)) {
        json_put_text(document, "wait_timeline", NULL);
        return;
    }

    json_object *kinds = json_put_object(document, "wait_timeline");

    for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++)
        kernel_keys_put_bins(kinds, wait_words[kind].key, timeline.seconds[kind]);
    kernel_keys_put_bins(kinds, "hidden", timeline.hidden);
}

static int most_touched_first(const void *a, const void *b)
{
    const struct file *x = *(const struct file *const *)a;
    const struct file *y = *(const struct file *const *)b;

    return COMPARE(file_mapped_bytes(y), file_mapped_bytes(x));
}

static void put_mappings(json_object *list, const struct usage *usage)
{
    struct buffer mapped = {0};

    BUFFER_EACH (struct file *, file, &usage->files)
        if (file_mapped_bytes(*file))
            buffer_add(&mapped, file, sizeof(struct file *));
    BUFFER_SORT(struct file *, &mapped, most_touched_first);

    BUFFER_EACH (struct file *, file, &mapped) {
        if (json_length(list) == MOST_PATHS)
            break;

        json_object *item = json_put_object(list, NULL);

        json_put_text(item, "path", (*file)->path);
        json_put_count(item, "bytes_mapped", file_mapped_bytes(*file));
    }
    buffer_free(&mapped);
}

static void put_rings(json_object *rings, const struct analysis *analysis)
{
    const uint64_t *sums = analysis->layers[LAYER_POSIX].sums;

    json_put_count(rings, "requests", sums[POSIX_RING_REQUESTS]);
    json_put_real(rings, "mean_depth",
                  ratio((double)sums[POSIX_RING_DEPTH_SUM], (double)sums[POSIX_RING_REQUESTS]));
}

static void put_tracer(json_object *tracer, const struct analysis *analysis)
{
    const uint64_t *figures = analysis->ledger.tracer;

    json_put_count(tracer, "calls", figures[TRACER_CALLS]);
    json_put_count(tracer, "probed_calls", figures[TRACER_PROBED]);
    json_put_ns(tracer, "stop_time", figures[TRACER_TIME]);
    json_put_real(tracer, "delay", analysis->usage.run_seconds - analysis->usage.own_seconds);
}

void kernel_keys_add(json_object *document, const struct analysis *analysis)
{
    const struct ledger *ledger = &analysis->ledger;
    const struct waits *waits = &analysis->waits;

    if (ledger->is_known)
        put_kernel(json_put_object(document, "kernel"), analysis);
    else
        json_put_text(document, "kernel", NULL);
    if (ledger->is_traced)
        put_tracer(json_put_object(document, "tracer"), analysis);
    else
        json_put_text(document, "tracer", NULL);
    put_ledgers(json_put_array(document, "ledgers"), ledger);
    put_unexplained_programs(json_put_array(document, "unexplained_programs"), ledger);

    json_put_text(document, "observed",
                  waits->is_whole      ? "wholly"
                  : waits->is_observed ? "partly"
                                       : "no");
    json_put_real(document, "stall_time", waits->stall_seconds);
    json_put_real(document, "hidden_time", analysis->usage.hidden_seconds);
    json_put_real(document, "late_rank_time", analysis->usage.lateness.seconds);
    json_put_number(document, "late_rank", analysis->usage.lateness.rank);
    if (waits->is_observed) {
        put_waits(document, waits);
    } else {
        json_put_text(document, "waits", NULL);
        json_put_array(document, "stall_timeline");
    }
    put_wait_timeline(document, analysis);
    kernel_keys_put_paths(json_put_array(document, "waited_files"), &waits->paths, MOST_PATHS);
    kernel_keys_put_refused(json_put_array(document, "refused_programs"), ledger);
    put_mappings(json_put_array(document, "busiest_mappings"), &analysis->usage);
    put_rings(json_put_object(document, "rings"), analysis);
}
