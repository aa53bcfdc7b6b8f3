#include "io_probes/kernel/tracer/call.h"

#include "base/warn.h"
#include "io_probes/calls/mapping.h"
#include "io_probes/kernel/tracer/counting.h"
#include "io_probes/kernel/tracer/memory.h"
#include "io_probes/kernel/tracer/own_mounts.h"
#include "io_probes/kernel/tracer/probes.h"
#include "io_probes/ring/raw.h"

#include <errno.h>
#include <sys/mman.h>

/* The kernel's own errors, by which it makes a call again after a signal. */
enum { FIRST_RESTART = 512, LAST_RESTART = 516 };

static bool is_our_ring(int fd)
{
    struct ring *ring = ring_take_by_fd(fd);

    if (ring)
        ring_release(ring);
    return ring != NULL;
}

/* The start. */

static void prepare_for_uncounted(const struct traced_thread *thread)
{
    const struct system_call *call = &thread->call;

    if (call->number == SYS_execve || call->number == SYS_execveat) {
        rings_settle();
        mappings_settle();
    }
    if (call->number == SYS_unshare && (call->arguments[0] & CLONE_FILES) &&
        thread->process->threads > 1)
        descriptors_distrust();
}

/* These matter whether or not the thread's program is counted. */
static void heed_for_whole_job(const struct traced_thread *thread, struct stop *stop)
{
    const struct system_call *call = &thread->call;
    char type[sizeof "fuse"] = "";

    if (call->number == SYS_ptrace)
        WARN(thread->process->program, " uses ptrace, which fails under --syscalls");

    /* One whose type can't be read is taken for FUSE. */
    if (call->number == SYS_mount || call->number == SYS_fsopen) {
        uintptr_t address = (uintptr_t)call->arguments[call->number == SYS_mount ? 2 : 0];
        bool is_hidden = !memory_read(thread, address, type, sizeof type - 1) && errno == EPERM;

        own_mounts_note(is_hidden ? "fuse" : type);
    }

    /* A child without the tracer would still have the filter, and all its file calls would fail. */
    if (call->number == SYS_clone) {
        *stop_argument(stop, 0) &= ~(unsigned long long)CLONE_UNTRACED;
        stop_write(stop);
    }
}

/* The probes count it. But the tracer has rings and mappings of its own, which it may be about. */
static bool concerns_us_too(struct traced_thread *thread, enum call_shape shape)
{
    const long *a = thread->call.arguments;

    if (shape == SHAPE_MAP) {
        mapping_before_map((void *)a[0], (size_t)a[1], (int)a[3]);
        return !(a[3] & MAP_ANONYMOUS) && is_our_ring((int)a[4]);
    }
    return shape_is_on_memory(shape);
}

/* A call that needs no second stop costs half as much. */
static bool needs_its_end(const struct system_call *call, enum call_shape shape)
{
    switch (shape) {
    case SHAPE_UNCOUNTED:
    case SHAPE_UNMAP:
    case SHAPE_ADVICE:
    case SHAPE_CLOSE_RANGE:
        return false;
    case SHAPE_MAP:
        return !(call->arguments[3] & MAP_ANONYMOUS);
    case SHAPE_REMAP:
        return call->moving != NULL;
    case SHAPE_CLOSE:
    case SHAPE_SEEK:
    case SHAPE_SYNC:
        return call->on.node != NULL;
    default:
        return true;
    }
}

/* Gives whether the probes count it. */
static bool begin(struct traced_thread *thread, struct stop *stop)
{
    struct system_call *call = &thread->call;
    enum call_shape shape = system_call_shape(call->number);
    bool is_probes = shape != SHAPE_UNCOUNTED && probes_have(thread, stop);

    if (is_probes && !concerns_us_too(thread, shape))
        return true;

    if (shape == SHAPE_UNCOUNTED)
        prepare_for_uncounted(thread);
    probes_before_call(thread);
    system_call_begin(call);
    thread->is_in_call = needs_its_end(call, shape);
    return is_probes;
}

void call_begins(struct traced_thread *thread, struct stop *stop, struct moment stopped)
{
    struct system_call *call = &thread->call;
    struct tracee *process = thread->process;
    const long *a = call->arguments;
    bool is_probes = false;

    *call = (struct system_call){.number = stop_number(stop)};
    for (unsigned i = 0; i < COUNT_OF(call->arguments); i++)
        call->arguments[i] = (long)*stop_argument(stop, i);
    thread->is_in_call = process->is_on_trial && call->number == SYS_lseek;
    thread->spools = process->spools;

    heed_for_whole_job(thread, stop);
    if (!probes_hear(thread, stop) && counting_turn_to(thread)) {
        is_probes = begin(thread, stop);
        counting_end_turn();
    }

    if (call->number == SYS_munmap || (call->number == SYS_mmap && (a[3] & MAP_FIXED)))
        memory_drop_mirrors(process, (uintptr_t)a[0], (size_t)a[1]);

    if (thread->is_in_call) {
        thread->began_ticks = clock_ticks();
        timer_start(&thread->timer, thread->tid, stopped);
    } else if (process->is_counted) {
        if (is_probes)
            probes_note_stop(thread, stop, stopped);
        counting_add_stop(thread, timing_held_up(stopped), is_probes);
    }
}

/* The end. */

/* A call that will be made again counts then. These have something to undo meanwhile. */
static bool ends_even_if_restarted(enum call_shape shape)
{
    return shape == SHAPE_ENTERS_RING || shape == SHAPE_SUBMIT || shape == SHAPE_REMAP;
}

static void end(struct traced_thread *thread, long result)
{
    struct system_call *call = &thread->call;
    enum call_shape shape = system_call_shape(call->number);
    const long *a = call->arguments;
    int error = syscall_has_failed(result) ? (int)-result : 0;

    if (error >= FIRST_RESTART && error <= LAST_RESTART && !ends_even_if_restarted(shape))
        return;

    if (shape == SHAPE_MAP && !error && is_our_ring((int)a[4]))
        memory_mirror(thread, (uintptr_t)result, (size_t)a[1], (int)a[4], a[5]);
    if (call->number == SYS_chroot)
        thread_note_root(thread);

    errno = error;
    system_call_end(call, error ? -1 : result);
    probes_after_call(thread, result);
}

/* Each counted call takes its time off its lane's countdown to the next stack (stacks/sampler.h).
 * The tracer takes no stacks, so the countdown starts at INT64_MAX and tells the sum. */
static uint64_t time_in_counted_calls(void)
{
    return spool_generation() ? (uint64_t)(INT64_MAX - stats_thread_lane->call_time.left) : 0;
}

void call_ends(struct traced_thread *thread, struct stop *stop, struct moment stopped)
{
    struct tracee *process = thread->process;

    thread->is_in_call = false;
    if (process->is_on_trial)
        timer_learn(&thread->timer, thread->tid, stopped);
    if (thread->spools != process->spools || !counting_turn_to(thread))
        return;

    uint64_t own_ns = timer_stop(&thread->timer, thread->tid, stopped);
    uint64_t counted_ns = time_in_counted_calls();

    turn.end_ticks = thread->began_ticks + own_ns;
    end(thread, (long)*stop_result(stop));
    if (thread->tid != process->pid)
        ledger_add(LEDGER_THREAD_CALL_TIME, time_in_counted_calls() - counted_ns);
    counting_end_turn();

    uint64_t all_ns = timing_held_up(thread->timer.stopped);

    counting_add_stop(thread, all_ns - MIN(own_ns, all_ns), false);
}
