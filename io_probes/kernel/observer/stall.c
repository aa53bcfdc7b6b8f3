#include "io_probes/kernel/observer/stall.h"

#include "io_probes/kernel/observer/live_stall.h"
#include "io_probes/kernel/observer/nodes.h"
#include "io_probes/kernel/observer/phases.h"

/* How far helpers can get ahead of whoever waits for them. */
#define LONGEST_CREDIT_NS NS_PER_SECOND

/* A helper that has spent less than one part in so many in I/O seldom does any. */
enum { SELDOM = 10 };

/* Threads. */

static struct doing doing_of(struct watch *watch, struct watched *process, const struct task *task)
{
    static const uint8_t counters[] = {[BLOCKED] = WAITS_OTHER,
                                       [RUNNING] = WAITS_RUNNING,
                                       [IN_FILE_CALL] = WAITS_FILE_CALLS,
                                       [IN_PAGE_FAULT] = WAITS_PAGE_FAULTS,
                                       [ON_NETWORK] = WAITS_SOCKETS,
                                       [ON_LOCAL_SOCKET] = WAITS_OTHER,
                                       [ASLEEP] = WAITS_SLEEP,
                                       [AWAITING_CHILD] = WAITS_OTHER,
                                       [HELD] = WAITS_OTHER,
                                       [ENDED] = WAITS_OTHER};
    bool is_fault = task->activity == IN_PAGE_FAULT;
    const struct waited_file *file = task->activity == IN_FILE_CALL ? task->file : NULL;

    if (is_fault)
        file = process->faulting ? process->faulting : watched_file(watch, process, "");
    return (struct doing){counters[task->activity], file ? file->cells : NULL,
                          file ? file->path : NULL, is_fault,
                          task->activity == IN_FILE_CALL && task->is_loading};
}

static void charge_thread(const struct watch *watch, struct watched *process, struct doing doing,
                          bool is_main)
{
    uint64_t *cells = process->cells;
    uint64_t ns = watch->round_ns;

    if (doing.counter == WAITS_RUNNING)
        cells[is_main ? WATCHED_MAIN_RUNNING : WATCHED_THREADS_RUNNING] += ns;
    if (doing.counter == WAITS_FILE_CALLS)
        cells[is_main ? WATCHED_MAIN_BLOCKED : WATCHED_THREADS_BLOCKED] += ns;
    process->faults_seen += doing.is_fault;
    if (doing.is_fault)
        cells[WATCHED_FAULTING] += ns;
    if (doing.file)
        doing.file[doing.is_fault ? WAITED_FAULT_TIME : WAITED_CALL_TIME] += ns;
    if (doing.file && doing.is_loading)
        doing.file[WAITED_LOADER_TIME] += ns;
}

/* Helpers. */

static void note_unbroken_work(struct watched *process, const struct history *history)
{
    enum { WEIGHT_OF_A_PAUSE = 10 };
    uint64_t *most = &process->cells[WATCHED_UNBROKEN_HELP];

    if (history->busy_ns > *most + WEIGHT_OF_A_PAUSE * history->idle_ns)
        *most = history->busy_ns - WEIGHT_OF_A_PAUSE * history->idle_ns;
}

/* Of several that do the same, each is as likely to be kept. */
static void add_helper(struct watch *watch, struct watched *process, struct doing doing,
                       struct history *history)
{
    struct helpers *helpers = &process->helpers;

    if (waits_is_stall(doing.counter)) {
        history->stalled_ns += watch->round_ns;
        history->busy_ns += watch->round_ns;
        if (watch_random(watch, ++helpers->stalled) == 0)
            helpers->any_stalled = doing;
    } else if (doing.counter <= WAITS_THREAD_RUNNING) {
        history->busy_ns += watch->round_ns;
        helpers->running_peers += history->stalled_ns > 0;
        if (watch_random(watch, ++helpers->running) == 0)
            helpers->any_running = doing;
        if (history->stalled_ns * SELDOM < history->busy_ns)
            helpers->steady = doing;
    } else if (history->stalled_ns > 0) {
        history->idle_ns += watch->round_ns;
    }

    note_unbroken_work(process, history);
    helpers->do_io |= waits_is_stall(doing.counter);
    helpers->use_sockets |= doing.counter == WAITS_SOCKETS;
}

static void add_threads(struct watch *watch, struct watched *process)
{
    BUFFER_EACH (struct task, task, &process->tasks) {
        struct doing doing = doing_of(watch, process, task);
        bool is_main = task->id.tid == process->pid;

        charge_thread(watch, process, doing, is_main);
        if (doing.counter == WAITS_RUNNING)
            doing.counter = WAITS_THREAD_RUNNING;
        if (!is_main)
            add_helper(watch, process, doing, &task->history);
        else if (task->is_hidden || (task->activity == AWAITING_CHILD && !watch->lists_children))
            process->cells[WATCHED_REFUSED] += watch->round_ns;
    }
}

/* Processes. */

static struct doing idle(const struct watched *process, enum activity activity)
{
    const struct helpers *helpers = &process->helpers;

    if (activity == ON_NETWORK || activity == ON_LOCAL_SOCKET || helpers->use_sockets)
        return (struct doing){.counter = WAITS_SOCKETS};
    if (helpers->sleep && (activity == AWAITING_CHILD || process->is_shell))
        return (struct doing){.counter = WAITS_SLEEP};
    return (struct doing){.counter = WAITS_OTHER};
}

static struct doing blocked_shell(struct watch *watch, const struct watched *process,
                                  enum activity activity)
{
    const struct helpers *helpers = &process->helpers;
    unsigned busy = helpers->stalled + helpers->running;

    if (helpers->steady.counter != WAITS_TOTAL)
        return helpers->steady;
    if (busy == 0)
        return idle(process, activity);
    return watch_random(watch, busy) < helpers->stalled ? helpers->any_stalled
                                                        : helpers->any_running;
}

/* A brief wait on a connection that was made for it is for an answer, and not for helpers' work. In
 * that way PyTorch fetches each batch that is ready, while its workers read the next ones. */
static struct doing blocked_program(const struct watch *watch, struct watched *process,
                                    enum activity activity)
{
    const struct helpers *helpers = &process->helpers;

    if (helpers->stalled && !process->is_on_new_socket && process->credit_ns >= watch->round_ns) {
        struct doing doing = helpers->any_stalled;

        process->credit_ns -= watch->round_ns;
        doing.counter = WAITS_HELPERS_IO;
        return doing;
    }
    return helpers->running && activity != ON_NETWORK ? helpers->any_running
                                                      : idle(process, activity);
}

static struct doing decide(struct watch *watch, struct watched *process)
{
    const struct task *main_thread = (const struct task *)process->tasks.bytes;
    const struct helpers *helpers = &process->helpers;
    enum activity activity = main_thread->activity;

    process->credit_ns = MIN(process->credit_ns, LONGEST_CREDIT_NS);
    if (helpers->stalled)
        process->credit_ns +=
            watch->round_ns * helpers->stalled / (helpers->stalled + helpers->running_peers);

    if (activity == RUNNING || activity == ASLEEP || activity == HELD || activity_is_io(activity))
        return doing_of(watch, process, main_thread);
    return process->is_shell ? blocked_shell(watch, process, activity)
                             : blocked_program(watch, process, activity);
}

/* Leads. */

/* All of a lead's bins begin together, so that they add up. */
static void add_to_waits(struct watch *watch, struct watched *lead, unsigned counter)
{
    lead->waits[counter] += watch->round_ns;
    watch_place_round(watch, lead->waits_node, waits_class.counters[counter].name,
                      lead->waits[WAITS_START]);
}

static void charge_lead(struct watch *watch, struct watched *lead, struct doing doing,
                        uint64_t unseen_ns)
{
    uint64_t *waits = lead->waits;
    uint64_t ns = watch->round_ns;

    add_to_waits(watch, lead, doing.counter);
    if (lead->newly_scheduled_ns >= 0)
        waits[WAITS_SCHEDULED] += (uint64_t)lead->newly_scheduled_ns;
    else if (doing.counter == WAITS_RUNNING)
        waits[WAITS_SCHEDULED] += ns;
    waits[WAITS_OTHER] += unseen_ns;
    waits[WAITS_TOTAL] += ns + unseen_ns;
    live_stall_add(watch, lead, waits_is_stall(doing.counter) ? ns : 0);
    if (!waits_is_stall(doing.counter)) {
        if (lead->helpers.do_io)
            add_to_waits(watch, lead, WAITS_HIDDEN);
        return;
    }

    if (doing.file)
        doing.file[doing.is_fault ? WAITED_FAULT_STALL : WAITED_CALL_STALL] += ns;
    if (doing.file && doing.is_loading)
        doing.file[WAITED_LOADER_STALL] += ns;
}

static bool is_rank(const struct watched *process)
{
    return process->waits && process->waits[WAITS_IS_RANK];
}

/* Children come after their parents in the list, so it is walked backwards. While there are ranks,
 * they lead in place of the command that launched them. A lead that has just ended is taken to have
 * gone on as it was last seen. */
void stall_charge(struct watch *watch, uint64_t unseen_ns)
{
    struct watched **processes = (struct watched **)watch->processes.bytes;
    bool has_ranks = false;

    EACH_WATCHED (each, watch) {
        (*each)->helpers = (struct helpers){0};
        has_ranks |= is_rank(*each) && !(*each)->cells[WATCHED_IS_GONE];
    }

    for (size_t i = BUFFER_COUNT(struct watched *, &watch->processes); i-- > 0;) {
        struct watched *process = processes[i];

        add_threads(watch, process);
        if (!process->cells[WATCHED_IS_GONE]) {
            process->doing = decide(watch, process);
            watched_phase_charge(watch, process);
        }

        struct doing doing = process->doing;

        if (process->waits && is_rank(process) == has_ranks && !process->has_made_last_round)
            charge_lead(watch, process, doing, unseen_ns);
        process->has_made_last_round = process->cells[WATCHED_IS_GONE];
        if (process->waits || !process->parent || process->cells[WATCHED_IS_GONE])
            continue;

        if (doing.counter == WAITS_RUNNING)
            doing.counter = WAITS_CHILD_RUNNING;
        add_helper(watch, process->parent, doing, &process->history);
        process->parent->helpers.do_io |= process->helpers.do_io;
        process->parent->helpers.sleep |= doing.counter == WAITS_SLEEP;
    }
}
