#include "io_probes/kernel/observer/watched.h"

#include "base/digits.h"
#include "base/listing.h"
#include "base/syscall.h"
#include "config/code_paths.h"
#include "config/variables.h"
#include "io_probes/kernel/observer/nodes.h"
#include "io_probes/kernel/observer/phases.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

/* If a process has more threads than this, they take turns. */
enum { TASKS_IN_A_ROUND = 32 };

/* A process's ledger is read in each of its first rounds, and then once in so many. */
enum { YOUNG_ROUNDS = 3, ROUNDS_FOR_A_LEDGER = 3 };

static struct stats_kind watched_kind = {.cls = &watched_class};
static struct stats_kind program_kind = {.cls = &program_class};
static struct stats_kind ledger_kind = {.cls = &ledger_class};
static struct stats_kind waits_kind = {.cls = &waits_class};

static struct proc_id id_of(const struct watched *process)
{
    return (struct proc_id){process->pid, 0};
}

/* Programs. */

static bool is_launched(const struct watched *process)
{
    struct process_variables memory = {0};
    bool is_rank =
        launcher_place_among(variables_of_process(&memory, (uint64_t)process->pid)).launched;

    process_variables_free(&memory);
    return is_rank;
}

static void make_lead(struct watch *watch, struct watched *process)
{
    if (!process->waits_node)
        process->waits_node = watch_add_node(watch, &waits_kind, process->node, "");

    process->waits = watch_cells_of(watch, process->waits_node);
    if (!process->waits)
        return;

    process->waits[WAITS_IS_RANK] = process->is_in_rank;
    if (!process->waits[WAITS_START])
        process->waits[WAITS_START] = watch->unix_ns - watch->round_ns;
}

/* In the middle of an exec, and after the end, a process has no stack yet or any more. */
static void note_program(struct watch *watch, struct watched *process, const struct proc_stat *stat)
{
    uint64_t stack = stat->fields[STAT_STACK];
    uint64_t image = hash_text(stack, stat->name);

    if (image == process->image || (process->image && !stack))
        return;

    process->image = image;
    watched_phase_check(process);
    process->is_shell =
        program_is_shell(path_base(proc_link(&watch->text, id_of(process), "exe", -1)));
    if (!spool.crowded)
        stats_node_child(watch->lane, &program_kind, process->node, stat->name);

    if (!process->is_in_rank && is_launched(process)) {
        process->is_in_rank = true;
        make_lead(watch, process);
    }
}

/* Ledgers. */

void watched_set_ledger(uint64_t *ledger, const uint64_t *figures, const uint64_t *earlier,
                        uint64_t unix_ns)
{
    for (size_t i = figures[LEDGER_HAS_BYTES] ? 0 : LEDGER_MAJOR_FAULTS; i < LEDGER_FIGURES; i++)
        ledger[i] = figures[i] - MIN(earlier[i], figures[i]);
    ledger[LEDGER_HAS_BYTES] |= figures[LEDGER_HAS_BYTES];
    ledger[LEDGER_TAKEN] = unix_ns;
}

static void read_ledger(struct watch *watch, struct watched *process)
{
    uint64_t figures[LEDGER_COUNTERS_COUNT] = {0};
    struct proc_stat stat;

    if (!proc_read_stat(&process->stat_fd, id_of(process), &stat) ||
        proc_birth(&stat) != process->cells[WATCHED_BIRTH])
        return;

    proc_read_ledger(&process->io_fd, id_of(process), &stat, figures);
    if (watch->is_under_way)
        memcpy(process->earlier, figures, sizeof process->earlier);

    watched_set_ledger(process->ledger, figures, process->earlier, watch->unix_ns);
    process->ledger[LEDGER_HAS_REAPED] = figures[LEDGER_HAS_REAPED];
    process->ledger_round = process->rounds;
    note_program(watch, process, &stat);
}

/* Coming and going. */

static void add_task(struct watched *process, pid_t tid)
{
    const struct task task = {.id = {process->pid, tid}, .call_fd = -1, .activity = BLOCKED};

    buffer_add(&process->tasks, &task, sizeof task);
}

static void free_process(struct watched *process)
{
    union id_value file;
    uint64_t hash;

    BUFFER_EACH (struct task, task, &process->tasks)
        proc_close(&task->call_fd);
    for (size_t at = 0; id_table_next(&process->files, &at, &hash, &file);)
        free(file.pointer);

    proc_close(&process->stat_fd);
    proc_close(&process->io_fd);
    proc_close(&process->schedule_fd);
    watched_phase_free(process);
    joined_close(&process->live_stall.spool);
    id_table_free(&process->files);
    buffer_free(&process->tasks);
    free(process);
}

static bool add_nodes(struct watch *watch, struct watched *process, uint64_t birth)
{
    uint64_t id = proc_own_id(proc_load(&watch->text, id_of(process), "status", -1), process->pid);
    char name[WATCHED_NAME_ROOM];

    watched_name(name, id, birth);
    process->node = watch_add_node(watch, &watched_kind, stats_root(), name);
    process->cells = watch_cells_of(watch, process->node);
    process->ledger = watch_cells_of(watch, watch_add_node(watch, &ledger_kind, process->node, ""));
    if (!process->cells || !process->ledger)
        return false;

    process->cells[WATCHED_ID] = id;
    process->cells[WATCHED_BIRTH] = process->ledger[LEDGER_BIRTH] = birth;
    process->cells[WATCHED_FIRST_SEEN] = process->cells[WATCHED_LAST_SEEN] = watch->unix_ns;
    if (process->parent) {
        process->cells[WATCHED_PARENT_ID] = process->parent->cells[WATCHED_ID];
        process->cells[WATCHED_PARENT_BIRTH] = process->parent->cells[WATCHED_BIRTH];
    }
    return true;
}

/* NULL if it is gone already, or there is no room. */
static struct watched *add_process(struct watch *watch, pid_t pid, struct watched *parent)
{
    struct watched *process = calloc(1, sizeof *process);
    struct proc_stat stat;

    if (!process)
        return NULL;

    *process = (struct watched){pid,
                                parent,
                                .mapped_ns = watch->unix_ns,
                                .doing.counter = WAITS_RUNNING,
                                .stat_fd = -1,
                                .io_fd = -1,
                                .schedule_fd = -1,
                                .is_in_rank = parent && parent->is_in_rank};
    add_task(process, pid);

    bool is_made = clock_getcpuclockid(pid, &process->clock) == 0 && !process->tasks.failed &&
                   proc_read_stat(&process->stat_fd, id_of(process), &stat) &&
                   add_nodes(watch, process, proc_birth(&stat)) &&
                   buffer_reserve(&watch->processes, sizeof(struct watched *));
    union id_value *known = is_made ? id_table_place(&watch->by_pid, (uint64_t)pid) : NULL;

    if (!known) {
        free_process(process);
        return NULL;
    }

    buffer_add(&watch->processes, &process, sizeof(struct watched *));
    return known->pointer = process;
}

static int by_thread_id(const void *a, const void *b)
{
    return COMPARE(((const struct task *)a)->id.tid, ((const struct task *)b)->id.tid);
}

/* All but the main thread are kept in the order of their ids. */
static void find_threads(struct watch *watch, struct watched *process)
{
    size_t others = BUFFER_COUNT(struct task, &process->tasks) - 1;

    watch->text.size = 0;
    listing_read_path(proc_path(id_of(process), "task", -1).text, &watch->text);
    EACH_STRING (name, &watch->text) {
        const struct task key = {.id.tid = (pid_t)strtol(name, NULL, 10)};

        if (key.id.tid != process->pid && !bsearch(&key, (struct task *)process->tasks.bytes + 1,
                                                   others, sizeof key, by_thread_id))
            add_task(process, key.id.tid);
    }

    qsort((struct task *)process->tasks.bytes + 1, BUFFER_COUNT(struct task, &process->tasks) - 1,
          sizeof(struct task), by_thread_id);
}

static void find_children(struct watch *watch, struct watched *process, const struct task *task)
{
    char *next = (char *)proc_load(&watch->path, task->id, "children", -1);

    for (long pid; (pid = strtol(next, &next, 10)) > 0;)
        if (!id_table_get(&watch->by_pid, (uint64_t)pid).pointer)
            add_process(watch, (pid_t)pid, process);
}

/* Nothing is new unless the kernel has handed out an id. A thread shows in the lists a moment after
 * it has got its id, so the next round searches too. */
static void plan_search(struct watch *watch)
{
    char text[DECIMAL_ROOM + 1] = "";

    SYSCALL(pread64, watch->newest_fd, text, DECIMAL_ROOM, 0);

    uint64_t newest = strtoull(text, NULL, 10);
    bool is_new = !newest || newest != watch->newest_id;

    watch->searches += is_new || watch->was_new;
    watch->was_new = is_new;
    watch->newest_id = newest;
}

/* A parent that reaps a child is credited with all that the child ever did. */
static void bury_the_dead(struct watch *watch)
{
    struct watched **kept = (struct watched **)watch->processes.bytes;

    EACH_WATCHED (each, watch) {
        struct watched *process = *each;

        if (process->parent && process->parent->is_gone)
            process->parent = process->parent->parent;
        for (size_t i = 0; process->is_gone && process->parent && i < LEDGER_FIGURES; i++)
            process->parent->earlier[i] += process->earlier[i];
    }

    EACH_WATCHED (each, watch) {
        if ((*each)->is_gone) {
            (*each)->cells[WATCHED_IS_GONE] = true;
            id_table_remove(&watch->by_pid, (uint64_t)(*each)->pid);
            free_process(*each);
        } else {
            *kept++ = *each;
        }
    }
    watch->processes.size = (size_t)((char *)kept - watch->processes.bytes);
}

/* Rounds. */

static void read_clock(struct watched *process)
{
    struct timespec used = {0};

    process->is_gone =
        SYSCALL(clock_gettime, process->clock, &used) < 0 || clock_ns_of(used) < process->used_ns;
    process->has_run = clock_ns_of(used) != process->used_ns || process->rounds == 0;
    process->newly_used_ns = clock_ns_of(used) - process->used_ns;
    process->used_ns = clock_ns_of(used);
}

/* A thread that wakes during our round may have to wait for our processor, and so seems to run far
 * more often than it does. If its process has hardly run of late, we step aside and look again. */
static bool steps_aside_for(struct watch *watch, const struct watched *process,
                            const struct task *task)
{
    enum { HARDLY = 10, MOST_IN_A_ROUND = 4, ASIDE_NS = 50000 };

    if (task->activity != RUNNING || process->newly_used_ns >= watch->round_ns / HARDLY ||
        watch->steps_aside == MOST_IN_A_ROUND)
        return false;

    watch->steps_aside++;
    clock_sleep(ASIDE_NS);
    return true;
}

/* `name` is empty if the thread is still in the call that it was seen in last. */
static bool is_new_socket(struct watched *process, const char *name)
{
    uint32_t hash = (uint32_t)hash_text(0, name);

    if (!*name)
        return false;

    for (size_t i = 0; i < KNOWN_SOCKETS; i++)
        if (process->sockets[i] == hash)
            return false;

    process->sockets[process->socket_count++ % KNOWN_SOCKETS] = hash;
    return true;
}

static void look_at_task(struct watch *watch, struct watched *process, struct task *task)
{
    task->is_traced = watch->is_traced;
    task_look(task, process->has_run, &watch->path);
    if (steps_aside_for(watch, process, task))
        task_look(task, true, &watch->path);
    if (task->id.tid == process->pid)
        process->is_on_new_socket =
            task->activity == ON_LOCAL_SOCKET && is_new_socket(process, buffer_text(&watch->path));
    if (task->activity == IN_FILE_CALL)
        task->file = watched_file(watch, process, buffer_text(&watch->path));

    /* A thread's turn may come only some rounds after the search that it called for. */
    if (task->searched < watch->searches)
        find_children(watch, process, task);
    task->searched = watch->searches;
}

static void drop_ended_threads(struct watched *process)
{
    struct task *first = (struct task *)process->tasks.bytes;
    struct task *kept = first;

    BUFFER_EACH (struct task, task, &process->tasks) {
        if (task == first || task->activity != ENDED)
            *kept++ = *task;
        else
            proc_close(&task->call_fd);
    }
    process->tasks.size = (size_t)(kept - first) * sizeof *kept;
}

/* A process that hasn't run is as it was, unless a thread has been woken meanwhile. */
static void look_at_tasks(struct watch *watch, struct watched *process)
{
    bool is_busy = process->has_run || process->turns_due;

    process->is_on_new_socket = false;
    BUFFER_EACH (const struct task, task, &process->tasks)
        is_busy |=
            task->activity == RUNNING || task->activity == HELD || activity_is_io(task->activity);
    if (!is_busy)
        return;

    if (process->searched < watch->searches)
        find_threads(watch, process);
    process->searched = watch->searches;

    size_t others = BUFFER_COUNT(struct task, &process->tasks) - 1;
    struct task *tasks = (struct task *)process->tasks.bytes;
    size_t turns = watch->is_under_way ? others : MIN(others, TASKS_IN_A_ROUND);

    look_at_task(watch, process, &tasks[0]);
    for (size_t turn = 0; turn < turns; turn++)
        look_at_task(watch, process, &tasks[1 + process->next_task++ % others]);
    process->turns_due = process->has_run ? others : process->turns_due;
    process->turns_due -= MIN(MAX(turns, 1), process->turns_due);
    drop_ended_threads(process);
}

static void read_schedule(struct watched *lead)
{
    struct proc_schedule schedule = proc_read_schedule(&lead->schedule_fd, id_of(lead));
    uint64_t all = schedule.running_ns + schedule.queued_ns;

    lead->newly_scheduled_ns = lead->scheduled_ns ? (int64_t)(all - lead->scheduled_ns) : -1;
    lead->scheduled_ns = all;
}

static void look_at_process(struct watch *watch, struct watched *process, bool is_last)
{
    process->rounds++;
    process->cells[WATCHED_LAST_SEEN] = watch->unix_ns;
    process->has_run_since_ledger |= process->has_run;
    look_at_tasks(watch, process);
    watched_phase_look(watch, process);
    process->newly_scheduled_ns = process->has_run ? -1 : 0;
    if (process->waits && process->has_run)
        read_schedule(process);

    if (process->has_run_since_ledger &&
        (is_last || process->rounds <= YOUNG_ROUNDS ||
         process->rounds - process->ledger_round >= ROUNDS_FOR_A_LEDGER)) {
        process->has_run_since_ledger = false;
        read_ledger(watch, process);
    }
}

static bool has_ended(const struct watched *process)
{
    const struct task *main_thread = (const struct task *)process->tasks.bytes;

    return BUFFER_COUNT(struct task, &process->tasks) == 1 && main_thread->activity == ENDED;
}

/* Children that are found join the list, and are looked at in the same round. */
void watch_look(struct watch *watch, bool is_last)
{
    plan_search(watch);
    watch->steps_aside = 0;
    EACH_WATCHED (each, watch)
        read_clock(*each);
    bury_the_dead(watch);

    watch->command_has_ended = true;
    for (size_t i = 0; i < BUFFER_COUNT(struct watched *, &watch->processes); i++) {
        struct watched *process = ((struct watched **)watch->processes.bytes)[i];

        if (process->rounds == 0)
            read_clock(process);
        look_at_process(watch, process, is_last);
        if (has_ended(process))
            process->cells[WATCHED_IS_GONE] = true;
        else if (process->ledger == watch->commands_ledger)
            watch->command_has_ended = false;
    }
}

void watch_begin(struct watch *watch, pid_t command, bool is_under_way)
{
    watch->lane = stats_lane_claim(stats_stack_mark());
    watch->is_under_way = is_under_way;
    watch->seed = watch->unix_ns;
    watch->lists_children = SYSCALL(faccessat, AT_FDCWD, "/proc/thread-self/children", F_OK) == 0;
    watch->newest_fd =
        (int)SYSCALL(openat, AT_FDCWD, "/proc/sys/kernel/ns_last_pid", O_RDONLY | O_CLOEXEC);

    const struct proc_id starter = {is_under_way ? command : getpid(), 0};

    snprintf(watch->first_directory, sizeof watch->first_directory, "%s",
             proc_link(&watch->text, starter, "cwd", -1));

    struct watched *process = add_process(watch, command, NULL);

    if (process) {
        watch->commands_ledger = process->ledger;
        make_lead(watch, process);
    }
}

void watch_end(struct watch *watch)
{
    EACH_WATCHED (each, watch)
        free_process(*each);

    proc_close(&watch->newest_fd);
    buffer_free(&watch->processes);
    buffer_free(&watch->text);
    buffer_free(&watch->path);
    id_table_free(&watch->by_pid);
}
