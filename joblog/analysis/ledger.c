#include "joblog/analysis/ledger.h"

#include "base/affix.h"
#include "base/clock.h"
#include "stats/schema/process.h"
#include "stats/schema/time_bins.h"
#include "stats/schema/waits.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The loader and libc read a few kilobytes of their own in every program: headers of libraries,
 * locales, accounts, time zones. A child also leaves some bytes to its parent after its last
 * reading. A remainder that is no more than that is taken as explained. */
enum { BYTES_OF_A_PROGRAM = 64 << 10, BYTES_OF_A_CHILD = 1 << 10 };

/* MPI and Python load hundreds of libraries, which takes at least this much processor time. */
enum { BYTES_OF_MANY_LIBRARIES = 448 << 10, NS_OF_MANY_LIBRARIES = 10000000 };

/* What the kernel may take, at most: to start and end a program, for a call on a pipe or socket,
 * for each byte of such a call, and to have a page fetched. */
enum { NS_OF_A_PROGRAM = 3000000, NS_OF_A_CALL = 10000, NS_OF_A_BYTE = 2, NS_OF_A_FAULT = 100000 };

/* Of all bytes, and of the job's time. */
static const uint64_t least_bytes = 1 << 20;
static const double least_share_of_bytes = 0.05;
static const double least_seconds = 0.1;
static const double least_share_of_time = 0.25;

/* How many processes are tried as the parent of one whose own left no trace. */
enum { MOST_FOSTER_PARENTS = 64 };

/* Gathering. */

uint64_t ledger_host_of(const char *name)
{
    return hash_bytes(0, name, MIN(strcspn(name, ":"), HOST_NAME_MAX));
}

uint64_t ledger_watched(const struct process_ledger *process, unsigned counter)
{
    return stats_entry_value(process->watched, &watched_class, counter);
}

uint64_t ledger_main_call_ns(const struct process_ledger *process)
{
    return excess(process->values[LEDGER_CALL_TIME], process->values[LEDGER_THREAD_CALL_TIME]);
}

uint64_t ledger_blocked_ns(const struct process_ledger *process)
{
    return ledger_watched(process, WATCHED_MAIN_BLOCKED) +
           ledger_watched(process, WATCHED_THREADS_BLOCKED);
}

/* NULL when memory runs out. */
static struct process_ledger *process_of(struct ledger *ledger, uint64_t host, uint64_t pid,
                                         uint64_t birth)
{
    uint64_t id = hash_mix(host, pid);
    union id_value *known = id_table_place(&ledger->by_identity, hash_mix(id, birth));

    if (!known || known->pointer)
        return known ? known->pointer : NULL;

    struct process_ledger *process = stats_tree_allocate(&ledger->watched, sizeof *process);
    union id_value *namesake = id_table_place(&ledger->by_pid, id);

    if (!process || !namesake)
        return NULL;

    *process = (struct process_ledger){host, pid, .program = "", .same_pid = namesake->pointer};
    process->values[LEDGER_BIRTH] = birth;
    namesake->pointer = process;
    buffer_add(&ledger->processes, &process, sizeof(struct process_ledger *));
    return known->pointer = ledger->processes.failed ? NULL : process;
}

static void add_values(struct process_ledger *process, const struct stats_entry *entry)
{
    for (uint32_t i = 0; i < ledger_class.count; i++) {
        uint64_t value = stats_entry_value(entry, &ledger_class, i);

        process->values[i] =
            i <= LEDGER_BIRTH ? MAX(process->values[i], value) : process->values[i] + value;
    }
}

static uint64_t start_of(const struct stats_entry *time_bins)
{
    return stats_entry_value(time_bins, &time_bins_class, BINS_START);
}

/* A late log has a later state of the same bins, which takes the place of the earlier. */
static bool add_placed(struct ledger *ledger, struct process_ledger *process, enum placed_time kind,
                       const struct stats_entry *time_bins)
{
    struct stats_tree *tree = &ledger->placed;
    struct placed *placed = process->placed;

    while (placed && (placed->kind != kind || start_of(placed->time_bins) != start_of(time_bins)))
        placed = placed->next;
    if (!placed && (placed = stats_tree_allocate(tree, sizeof *placed))) {
        *placed = (struct placed){process->placed, .kind = kind};
        process->placed = placed;
    }

    return placed &&
           (placed->time_bins = stats_tree_copy(tree, stats_tree_root(tree, ""), time_bins));
}

/* If the program had probes too, they have a ledger of their own. */
static void add_tracer(struct ledger *ledger, struct process_ledger *process,
                       const struct stats_entry *program)
{
    const struct stats_entry *tracer = stats_entry_child(program, &tracer_class);

    if (!tracer)
        return;

    ledger->is_traced = true;
    for (uint32_t i = 0; i < tracer_class.count; i++)
        ledger->tracer[i] += stats_entry_value(tracer, &tracer_class, i);
    process->stopped_ns += stats_entry_value(tracer, &tracer_class, TRACER_TIME);

    if (ledger_of_tracer(program) != ledger_of_program(program))
        add_values(process, ledger_of_tracer(program));
}

static bool add_program(struct ledger *ledger, uint64_t host, const struct stats_entry *program,
                        bool is_mpi_rank)
{
    const struct stats_entry *entry = ledger_of_program(program);

    if (!entry)
        return true;

    struct process_ledger *process =
        process_of(ledger, host, stats_entry_value(program, &process_class, PROCESS_ID),
                   stats_entry_value(entry, &ledger_class, LEDGER_BIRTH));
    const char *name = command_program(program->name);

    if (!process)
        return false;

    if (process->programs++ == 0)
        process->parent_id = stats_entry_value(program, &process_class, PROCESS_PARENT_ID);
    process->program = arena_copy_text(&ledger->watched.memory, name, strcspn(name, " "));
    process->is_mpi_rank |= is_mpi_rank;
    process->is_running =
        stats_entry_value(program, &process_class, PROCESS_ENDING) == PROCESS_RUNNING;
    process->has_ended_in_order = stats_entry_value(entry, &ledger_class, LEDGER_TAKEN);
    process->last_seen_ns = MAX(stats_entry_value(program, &process_class, PROCESS_START),
                                stats_entry_value(entry, &ledger_class, LEDGER_TAKEN));

    add_tracer(ledger, process, program);

    /* A program has counted its mappings before it calls exec. */
    process->values[LEDGER_MAPPINGS] = 0;
    add_values(process, entry);

    STATS_EACH_CHILD (child, entry)
        for (enum placed_time kind = 0; kind < PLACED_TIMES; kind++)
            if (strcmp(child->name, placed_time_names[kind]) == 0 &&
                !add_placed(ledger, process, kind, child))
                return false;
    return process->program != NULL;
}

bool ledger_add_process(struct ledger *ledger, const struct stats_entry *process)
{
    struct stats_tree *tree = &ledger->watched;
    bool is_mpi_rank = stats_entry_child(process, &rank_class);
    char host[HOST_NAME_MAX + 1];
    bool fits = true;

    snprintf(host, sizeof host, "%.*s", (int)strcspn(process->name, ":"), process->name);
    STATS_EACH_CHILD (child, process) {
        if (stats_entry_is(child, &process_class))
            fits = fits && add_program(ledger, ledger_host_of(host), child, is_mpi_rank);
        if (stats_entry_is(child, &stats_root_class))
            fits = fits && ledger_add_process(ledger, child);
        if (!stats_entry_is(child, &watched_class))
            continue;

        struct stats_entry *home =
            stats_tree_find_or_add(tree, stats_tree_root(tree, ""), &stats_root_class, host);

        fits = fits && home && stats_tree_merge_under(tree, home, child);
    }
    return fits;
}

static bool add_watched(struct ledger *ledger, uint64_t host, const struct stats_entry *watched)
{
    const struct stats_entry *program = stats_entry_last_child(watched, &program_class);
    struct process_ledger *process =
        process_of(ledger, host, stats_entry_value(watched, &watched_class, WATCHED_ID),
                   stats_entry_value(watched, &watched_class, WATCHED_BIRTH));

    if (!process)
        return false;

    process->watched = watched;
    add_values(process, stats_entry_child(watched, &ledger_class));
    if (ledger_watched(process, WATCHED_PARENT_ID))
        process->parent_id = ledger_watched(process, WATCHED_PARENT_ID);
    if (process->has_ended_in_order)
        return true;

    /* It may have gone on as a program without probes. */
    if (program && !process->is_running)
        process->program = program->name;
    process->last_seen_ns = MAX(process->last_seen_ns, ledger_watched(process, WATCHED_LAST_SEEN));
    return true;
}

/* Parents. */

static uint64_t birth_of(const struct process_ledger *process)
{
    return process->values[LEDGER_BIRTH];
}

static int by_birth(const void *a, const void *b)
{
    uint64_t x = birth_of(*(struct process_ledger *const *)a);
    uint64_t y = birth_of(*(struct process_ledger *const *)b);

    return COMPARE(x, y);
}

static bool was_reaped_in_time(const struct process_ledger *child,
                               const struct process_ledger *parent)
{
    return !child->is_running && parent->values[LEDGER_HAS_REAPED] &&
           child->last_seen_ns < parent->values[LEDGER_TAKEN];
}

/* Of those that have had the parent's id, the latest that is not younger than the child. */
static struct process_ledger *parent_of(const struct ledger *ledger,
                                        const struct process_ledger *child)
{
    struct process_ledger *found = NULL;

    for (struct process_ledger *each =
             id_table_get(&ledger->by_pid, hash_mix(child->host, child->parent_id)).pointer;
         each; each = each->same_pid)
        if (each != child && birth_of(each) <= birth_of(child) &&
            (!found || birth_of(each) > birth_of(found)))
            found = each;
    return found;
}

/* A short-lived program without probes may have stood between the two. */
static struct process_ledger *foster_parent_of(const struct buffer *reapers,
                                               const struct process_ledger *child)
{
    struct process_ledger **list = (struct process_ledger **)reapers->bytes;
    size_t count = BUFFER_COUNT(struct process_ledger *, reapers);

    for (size_t tried = 1; tried <= MIN(count, MOST_FOSTER_PARENTS); tried++) {
        struct process_ledger *each = list[count - tried];

        if (each->host == child->host && each->parent_id != child->parent_id &&
            each->parent != child && was_reaped_in_time(child, each))
            return each;
    }
    return NULL;
}

static bool find_parents(struct ledger *ledger)
{
    struct buffer reapers = {0};

    BUFFER_SORT(struct process_ledger *, &ledger->processes, by_birth);
    EACH_LEDGER (each, ledger) {
        struct process_ledger *process = *each;

        process->parent = parent_of(ledger, process);
        if (!process->parent && !process->is_mpi_rank)
            process->parent = foster_parent_of(&reapers, process);
        if (process->parent)
            process->parent->open_children = ++process->parent->children;
        if (process->values[LEDGER_HAS_REAPED])
            buffer_add(&reapers, &process, sizeof(struct process_ledger *));
    }

    bool fits = !reapers.failed;

    buffer_free(&reapers);
    return fits;
}

/* Balancing. Wherever it is unsure whether a figure has a child's in it, it is taken to. That can
 * hide unexplained bytes, and never makes any up. */

/* The probes' time in calls includes what a thread spent blocked, and so may explain too much. */
static uint64_t explained_ns(const struct process_ledger *process)
{
    const uint64_t *values = process->values;

    return values[LEDGER_CALL_TIME] + values[LEDGER_MESSAGE_TIME] + process->stopped_ns +
           (uint64_t)process->programs * NS_OF_A_PROGRAM +
           values[LEDGER_OTHER_CALLS] * NS_OF_A_CALL +
           (values[LEDGER_OTHER_READ] + values[LEDGER_OTHER_WRITTEN]) * NS_OF_A_BYTE;
}

static void balance(struct process_ledger *process)
{
    const uint64_t *values = process->values;
    uint64_t allowance = (uint64_t)MAX(process->programs, 1) * BYTES_OF_A_PROGRAM +
                         (uint64_t)process->children * BYTES_OF_A_CHILD;

    for (size_t i = 0; i < LEDGER_FIGURES; i++)
        process->own[i] = excess(values[i], process->reaped[i]);

    bool may_have_many_libraries =
        process->programs &&
        process->own[LEDGER_USER_TIME] + process->own[LEDGER_SYSTEM_TIME] >= NS_OF_MANY_LIBRARIES;

    for (enum direction way = 0; way < DIRECTIONS; way++) {
        uint64_t of_libraries =
            way == READING && may_have_many_libraries ? BYTES_OF_MANY_LIBRARIES : 0;
        uint64_t explained =
            excess(values[LEDGER_COUNTED_READ + way] + values[LEDGER_OTHER_READ + way],
                   values[LEDGER_UNBOOKED_READ + way]);
        uint64_t remainder = excess(process->own[LEDGER_READ + way], explained);

        /* A reading may be older than the last calls, or than the emptying of a stream. */
        process->own[LEDGER_READ + way] = explained + remainder;
        process->unexplained[way] = remainder > allowance + of_libraries ? remainder : 0;
    }

    process->fault_ns = MIN(excess(process->own[LEDGER_SYSTEM_TIME], explained_ns(process)),
                            process->own[LEDGER_MAJOR_FAULTS] * NS_OF_A_FAULT);
}

static void pass_up(const struct process_ledger *child, struct process_ledger *parent)
{
    bool is_in_time = was_reaped_in_time(child, parent);

    if (child->is_running || (!is_in_time && parent->has_ended_in_order))
        return;

    for (size_t i = 0; i < LEDGER_FIGURES; i++)
        (is_in_time ? parent->reaped : parent->reaped_later)[i] +=
            child->own[i] + child->reaped[i] + child->reaped_later[i];
}

/* Each process is balanced once all its children are. */
static void balance_all(struct ledger *ledger)
{
    EACH_LEDGER (each, ledger) {
        for (struct process_ledger *process = (*each)->children ? NULL : *each; process;) {
            struct process_ledger *parent = process->parent;

            balance(process);
            if (parent)
                pass_up(process, parent);
            process = parent && --parent->open_children == 0 ? parent : NULL;
        }
    }
}

static void add_up(struct ledger *ledger)
{
    uint64_t explained = 0;

    EACH_LEDGER (each, ledger) {
        const struct process_ledger *process = *each;
        const uint64_t *values = process->values;

        for (size_t i = 0; i < LEDGER_FIGURES; i++)
            ledger->figures[i] += process->own[i];
        for (enum direction way = 0; way < DIRECTIONS; way++) {
            ledger->unexplained[way] += process->unexplained[way];
            ledger->counted[way] += values[LEDGER_COUNTED_READ + way];
            ledger->other[way] += values[LEDGER_OTHER_READ + way];
        }
        explained += explained_ns(process) + process->fault_ns;

        /* A lead may be in a log only for its waits. */
        bool has_ledger = process->programs || stats_entry_child(process->watched, &ledger_class);

        ledger->is_known |= values[LEDGER_TAKEN] != 0;
        ledger->lacks_bytes |= has_ledger && !process->parent && !values[LEDGER_HAS_BYTES];
        ledger->left_mappings += values[LEDGER_MAPPINGS] && !process->has_ended_in_order;
    }

    ledger->unexplained_seconds =
        (double)excess(ledger->figures[LEDGER_SYSTEM_TIME], explained) / NS_PER_SECOND;
}

bool ledger_finish(struct ledger *ledger)
{
    for (const struct stats_entry *host = ledger->watched.root ? ledger->watched.root->first_child
                                                               : NULL;
         host; host = host->next)
        STATS_EACH_CHILD (watched, host)
            if (!add_watched(ledger, ledger_host_of(host->name), watched))
                return false;

    if (!find_parents(ledger))
        return false;

    balance_all(ledger);
    add_up(ledger);
    return true;
}

void ledger_free(struct ledger *ledger)
{
    buffer_free(&ledger->processes);
    id_table_free(&ledger->by_identity);
    id_table_free(&ledger->by_pid);
    stats_tree_free(&ledger->watched);
    stats_tree_free(&ledger->placed);
}

bool ledger_bytes_matter(const struct ledger *ledger, uint64_t mapped)
{
    uint64_t unexplained = ledger_unexplained_bytes(ledger);
    uint64_t all = unexplained + mapped + ledger->counted[READING] + ledger->counted[WRITING];

    return unexplained >= least_bytes && (double)unexplained >= least_share_of_bytes * (double)all;
}

bool ledger_time_matters(const struct ledger *ledger, double run_seconds)
{
    double used =
        (double)(ledger->figures[LEDGER_USER_TIME] + ledger->figures[LEDGER_SYSTEM_TIME]) /
        NS_PER_SECOND;

    return ledger->unexplained_seconds >= least_seconds &&
           ledger->unexplained_seconds >= least_share_of_time * fmax(used, run_seconds);
}
