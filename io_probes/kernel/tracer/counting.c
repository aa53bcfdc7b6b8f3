#include "io_probes/kernel/tracer/counting.h"

#include "base/pages.h"
#include "io_probes/calls/mapping.h"
#include "io_probes/calls/pending.h"
#include "io_probes/files/folding.h"
#include "io_probes/files/mount.h"
#include "io_probes/life/blind_spot.h"
#include "io_probes/life/program.h"
#include "io_probes/ring/ring.h"
#include "joblog/jobs/folder.h"
#include "runtime/api/api.h"
#include "runtime/dumps.h"

#include <stdlib.h>
#include <sys/wait.h>

/* A process that has counted nothing gets a spool only if its stops took longer. */
#define NOTABLE_STOPS_NS NS_PER_MS

/* The linker defines them. */
extern char first_variable[] __asm__("__start_per_process");
extern char end_of_variables[] __asm__("__stop_per_process");

#define SIZE_OF_VARIABLES ((size_t)(end_of_variables - first_variable))

struct kept_pages {
    void *start;
    size_t size;
};

struct turn turn;
const char *installation;

static PER_PROCESS struct stats_kind tracers = {.cls = &tracer_class};

static PER_PROCESS bool has_told_collectors;

static uint64_t paused_ns;
static struct buffer first_values;
static struct tracee *present; /* whose the variables are; with NULL they have their first values */

/* Turns. */

static void keep_pages(void *start, size_t size)
{
    buffer_add(&present->kept_pages, &(struct kept_pages){start, size}, sizeof(struct kept_pages));
}

void counting_prepare(void)
{
    buffer_add(&first_values, first_variable, SIZE_OF_VARIABLES);
    pages_on_keep = keep_pages;
    runtime_configure();
}

/* Without memory for its variables, a process is counted no more. */
static void put_away(void)
{
    struct buffer *saved = &present->variables;

    saved->size = 0;
    buffer_add(saved, first_variable, SIZE_OF_VARIABLES);
    descriptors_put_away(saved);
    present->lane = stats_lane_set_aside();
    present->is_counted &= !saved->failed;
    memcpy(first_variable, first_values.bytes, SIZE_OF_VARIABLES);
    present = NULL;
}

static void take_out(struct tracee *process)
{
    const struct buffer *saved = &process->variables;

    present = process;
    runtime_other = &process->identity;
    if (saved->size && !saved->failed) {
        memcpy(first_variable, saved->bytes, SIZE_OF_VARIABLES);
        descriptors_take_out(saved->bytes + SIZE_OF_VARIABLES);
        stats_thread_lane = process->lane;
    } else if (process->shares_descriptors) {
        descriptors_distrust();
    }
}

static void turn_to(struct traced_thread *thread)
{
    if (present && present != thread->process)
        put_away();
    if (!present)
        take_out(thread->process);

    arena_free(&turn.copies);
    turn = (struct turn){.thread = thread};
    path_forget_working_directory();
    folding_within_mpi(thread->is_within_mpi);
}

bool counting_turn_to(struct traced_thread *thread)
{
    if (thread->process->is_counted)
        turn_to(thread);
    return thread->process->is_counted;
}

void counting_forget(const struct traced_thread *thread)
{
    if (turn.thread == thread)
        turn.thread = NULL;
}

void counting_give_up(const char *why)
{
    struct blind_spot spot;

    blind_spot_describe(&spot, BLIND_UNPROBED_AT, present->program, why);
    blind_spot_note(&spot, 1);
    present->is_counted = false;
}

/* To a collector each spool is a program. Beside the probes' one, most have only the loader's
 * calls, and are not worth that. */
static void tell_collectors(void)
{
    if (has_told_collectors || !own_dumper.sink_count || !mounts_are_met())
        return;

    has_told_collectors = true;
    identity_learn_of(&own_dumper.digest.identity, (uint64_t)present->pid);
    runtime_order_dumps();
}

void counting_end_turn(void)
{
    tell_collectors();
    if (turn.was_refused && present->is_counted)
        counting_give_up("hidden from the tracer");
}

void counting_note_probes_spool(struct traced_thread *thread)
{
    thread->process->probes.has_spool = true;
    turn_to(thread);
    if (spool_generation())
        PUBLISH(spool_header()->precedes_probes, true);
}

void counting_add_pause(uint64_t ns)
{
    paused_ns += ns;
}

void counting_add_stop(struct traced_thread *thread, uint64_t ns, bool is_probes)
{
    static uint64_t covered_until;
    struct tracee *process = thread->process;
    uint64_t now = clock_steady_ns();

    ns += paused_ns;
    paused_ns = 0;

    process->figures[TRACER_CALLS]++;
    process->figures[TRACER_PROBED] += is_probes;
    process->figures[TRACER_TIME] += ns;
    process->figures[TRACER_DELAY] += MIN(ns, now - covered_until);
    covered_until = now;
    if (process->cells)
        memcpy(process->cells, process->figures, sizeof process->figures);
}

/* The runtime's hooks. */

/* Files and streams are the program's own to dump to, so only collectors are kept. */
void runtime_hook_configured(struct settings *settings)
{
    struct destination *items = (struct destination *)settings->stats_dest.items;
    size_t kept = 0;

    for (size_t i = 0; i < settings->stats_dest.count; i++)
        if (items[i].sink == SINK_UDP && items[i].encoding == ENCODING_BINARY)
            items[kept++] = items[i];
    settings->stats_dest.count = kept;

    /* Ticks are then nanoseconds, as the scheduler's times are. */
    clock_counts_cycles = clock_reads_cycles = false;
}

bool runtime_hook_awaits_folder(void)
{
    return job_folder_await(runtime_settings.job);
}

void runtime_hook_started(void)
{
    struct stats_lane *lane = runtime_enter();
    char words[LONGEST_COMMAND] = "";
    long length = proc_read(NULL, thread_proc_id(turn.thread), "cmdline", words, sizeof words);
    struct stats_node *process = program_begin(
        lane, program_join_words(words, (size_t)MAX(length, 0)), present->start_unix_ns);
    struct stats_node *node = process ? stats_node_add(lane, &tracers, process, "", 0, NULL) : NULL;
    struct stats_shard *shard = node ? stats_shard_shared(lane, node) : NULL;

    spool_header()->precedes_probes = present->probes.has_spool;
    if (shard) {
        present->cells = memcpy(shard->cells, present->figures, sizeof present->figures);
        ledger_start(lane, node);
    }
    if (lane) {
        lane->call_time.left = INT64_MAX;
        stats_lane_leave(lane);
    }
}

/* What only a program that has the library can ask for: stacks, and files outside the aggregate. */

void stacks_sample(struct stats_lane *lane, const struct stats_node *place, unsigned kind,
                   uint64_t amount)
{
    (void)lane, (void)place, (void)kind, (void)amount;
}

void stacks_note_mapping(struct stats_node *record, uint64_t stamp, size_t size)
{
    (void)record, (void)stamp, (void)size;
}

bool unsummed_covers(const char *path)
{
    (void)path;
    return false;
}

/* Ends. */

static void take_ledger(void)
{
    uint64_t figures[LEDGER_BIRTH] = {0};
    struct proc_stat stat;

    if (!proc_read_stat(NULL, thread_proc_id(turn.thread), &stat))
        return;

    proc_read_ledger(NULL, thread_proc_id(turn.thread), &stat, figures);
    figures[LEDGER_TAKEN] = clock_unix_ns();
    for (unsigned i = 0; i < COUNT_OF(figures); i++)
        ledger_set(i, figures[i]);
}

/* The end of a process that has counted nothing isn't worth a spool, unless its probes have one. */
static bool needs_spool(const struct tracee *process)
{
    return process->is_counted && (!process->probes.address || process->probes.has_spool ||
                                   process->figures[TRACER_TIME] > NOTABLE_STOPS_NS);
}

void counting_finish(struct traced_thread *thread, int wait_status)
{
    bool was_killed = WIFSIGNALED(wait_status);

    turn_to(thread);
    if (needs_spool(present))
        runtime_start();

    if (spool_generation()) {
        mappings_settle();
        rings_end();
        take_ledger();
        program_end(was_killed ? PROCESS_KILLED : PROCESS_EXITED,
                    (unsigned)(was_killed ? WTERMSIG(wait_status) : WEXITSTATUS(wait_status)));
    }

    counting_close(thread);
    thread->process->is_counted = false;
}

static void close_spool(void)
{
    pending_abandon_all();
    rings_end();
    if (has_told_collectors)
        dumps_finish(false);

    dumps_free();
    mappings_free();
    pages_unmap(spool.base, spool.capacity);
}

void counting_close(struct traced_thread *thread)
{
    struct tracee *process = thread->process;

    turn_to(thread);
    if (spool_generation()) {
        close_spool();
        memset(process->figures, 0, sizeof process->figures);
    }

    descriptors_free();
    put_away();
    BUFFER_EACH (const struct kept_pages, pages, &process->kept_pages)
        pages_unmap(pages->start, pages->size);
    buffer_free(&process->kept_pages);
    buffer_free(&process->variables);
    process->cells = NULL;
    process->spools++;
}
