#include "io_probes/kernel/tracer/tracee.h"

#include "base/id_table.h"
#include "io_probes/calls/mapping.h"
#include "io_probes/kernel/tracer/counting.h"
#include "io_probes/kernel/tracer/exec.h"
#include "io_probes/kernel/tracer/memory.h"
#include "io_probes/kernel/tracer/probes.h"
#include "io_probes/life/sharing.h"

#include <stdlib.h>

static struct id_table threads;
static struct buffer text;

static struct traced_thread *thread_known(pid_t tid)
{
    return id_table_get(&threads, (uint64_t)tid).pointer;
}

size_t threads_count(void)
{
    return id_table_count(&threads);
}

void thread_note_root(struct traced_thread *thread)
{
    size_t length = strlen(proc_link(&text, thread_proc_id(thread), "root", -1));

    thread->process->root_length = length > 1 ? length : 0;
}

static void note_start(struct tracee *process)
{
    process->identity.start_ns = clock_steady_ns();
    process->start_unix_ns = clock_unix_ns();
}

static void drop_thread(struct traced_thread *thread)
{
    id_table_remove(&threads, (uint64_t)thread->tid);
    timer_free(&thread->timer);
    free(thread);
}

void thread_began_program(struct traced_thread *thread, pid_t former_tid)
{
    struct traced_thread *former = thread_known(former_tid);
    struct tracee *process = thread->process;

    if (former && former != thread)
        drop_thread(former);
    thread->is_ending = thread->is_in_call = thread->is_within_mpi = false;
    process->threads = 1;

    memory_drop_mirrors(process, 0, SIZE_MAX);
    counting_close(thread);
    note_start(process);
    exec_note_program(thread);
}

/* New threads and processes. */

/* Of a stopped thread that is making another, or has just been made. */
static uint64_t flags_of_clone(const struct traced_thread *thread)
{
    char line[256] = "";

    proc_read(NULL, thread_proc_id(thread), "syscall", line, sizeof line);

    struct proc_call call = proc_parse_call(line);
    uint64_t flags = call.arguments[0];

    if (call.number == SYS_clone3)
        return memory_read(thread, flags, &flags, sizeof flags) ? flags : 0;
#ifdef __x86_64__
    if (call.number == SYS_vfork)
        return CLONE_VM | CLONE_VFORK;
#endif
    return call.number == SYS_clone ? flags : 0;
}

static void inherit(struct traced_thread *child, struct traced_thread *maker, uint64_t flags)
{
    struct tracee *process = child->process;
    const struct tracee *parent = maker->process;
    struct buffer mappings = {0};

    memcpy(process->program, parent->program, sizeof process->program);
    process->first_directory = parent->first_directory ? strdup(parent->first_directory) : NULL;
    process->identity.parent_id = parent->identity.id;
    process->is_counted = parent->is_counted;
    process->probes = (struct probes){parent->probes.address, .pact = parent->probes.pact};
    process->borrows_memory = flags & CLONE_VM;
    process->shares_descriptors = flags & CLONE_FILES;
    process->root_length = parent->root_length;

    if (!process->borrows_memory && counting_turn_to(maker))
        mappings_bequeath(&mappings);
    if (mappings.size && counting_turn_to(child))
        mappings_inherit(&mappings);
    buffer_free(&mappings);
}

static struct tracee *add_process(pid_t pid, const char *status)
{
    struct tracee *process = calloc(1, sizeof *process);
    struct proc_stat stat;

    if (!process)
        return NULL;

    proc_read_stat(NULL, (struct proc_id){pid, 0}, &stat);
    process->pid = pid;
    process->identity =
        (struct runtime_other){.id = (int32_t)proc_own_id(status, pid),
                               .parent_id = (int32_t)proc_value(status, "\nPPid:", 0),
                               .birth = proc_birth(&stat),
                               .program = process->program};
    process->is_on_trial = threads_count() == 0;
    process->is_counted = !process->is_on_trial;
    note_start(process);
    return process;
}

/* A new thread may stop before its maker does, which is then still in the call. */
static struct traced_thread *add_thread(pid_t tid, struct traced_thread *maker)
{
    const char *status = proc_load(&text, (struct proc_id){tid, 0}, "status", -1);
    pid_t pid = (pid_t)proc_value(status, "\nTgid:", 0);
    struct traced_thread *leader = thread_known(pid);
    struct traced_thread *thread = calloc(1, sizeof *thread);
    bool is_stopped = !maker;

    if (thread && proc_value(status, "\nTracerPid:", 0) == (uint64_t)getpid())
        thread->process = leader ? leader->process : add_process(pid, status);

    union id_value *place =
        thread && thread->process ? id_table_place(&threads, (uint64_t)tid) : NULL;

    if (!place) {
        free(thread && !leader ? thread->process : NULL);
        free(thread);
        return NULL;
    }

    place->pointer = thread;
    thread->tid = tid;
    thread->timer = timer_new();
    thread->process->threads++;
    if (!maker)
        maker = leader ? leader : thread_known(thread->process->identity.parent_id);
    if (!maker || maker == thread)
        return thread;

    uint64_t flags = flags_of_clone(is_stopped ? thread : maker);

    if (!leader)
        inherit(thread, maker, flags);
    if (counting_turn_to(maker)) {
        sharing_before_clone(leader ? flags | CLONE_THREAD | CLONE_VM : flags, !leader);
        if (!leader)
            probes_share_positions(maker);
    }
    return thread;
}

struct traced_thread *thread_find(pid_t tid, struct traced_thread *maker)
{
    struct traced_thread *thread = thread_known(tid);

    return thread ? thread : add_thread(tid, maker);
}

/* Ends. */

void thread_is_ending(struct traced_thread *thread, int status)
{
    if (thread->is_ending)
        return;

    thread->is_ending = true;
    if (--thread->process->threads == 0)
        counting_finish(thread, status);
}

/* A thread that is killed in the middle of an exec has no end of its own. */
static struct traced_thread *other_thread_of(const struct traced_thread *leader)
{
    union id_value value;
    uint64_t tid;

    for (size_t at = 0; id_table_next(&threads, &at, &tid, &value);) {
        struct traced_thread *thread = value.pointer;

        if (thread != leader && thread->process == leader->process)
            return thread;
    }
    return NULL;
}

/* The kernel tells of a process's first thread after all its others. */
void thread_has_ended(pid_t tid, int status)
{
    struct traced_thread *thread = thread_known(tid);

    if (!thread)
        return;

    struct tracee *process = thread->process;

    thread_is_ending(thread, status);
    if (tid == process->pid) {
        for (struct traced_thread *lost; process->threads > 0 && (lost = other_thread_of(thread));)
            thread_has_ended(lost->tid, status);
        counting_close(thread);
        memory_drop_mirrors(process, 0, SIZE_MAX);
        free(process->first_directory);
        free(process);
    }
    counting_forget(thread);
    drop_thread(thread);
}
