#include "io_probes/kernel/tracer/probes.h"

#include "io_probes/kernel/tracer/counting.h"
#include "io_probes/kernel/tracer/memory.h"

#include <errno.h>
#include <stddef.h>
#include <stdio.h>

/* A wrapper's frame is no further above its system call than this. */
enum { DEEPEST_CALL = 256 << 10, MOST_STREAMS_ON_A_DESCRIPTOR = 16 };

#define IN_PACT(thread, field) ((thread)->process->probes.address + offsetof(struct pact, field))

static bool read_or_note(const struct traced_thread *thread, uintptr_t address, void *bytes,
                         size_t size)
{
    bool is_read = memory_read(thread, address, bytes, size);

    turn.was_refused |= !is_read && errno == EPERM;
    return is_read;
}

/* `address` is of one of the pact's words. */
static bool is_set(const struct traced_thread *thread, uintptr_t address)
{
    uint32_t word = 0;

    return read_or_note(thread, address, &word, sizeof word) && word;
}

static bool is_within(struct code_range range, uintptr_t address)
{
    return address >= range.start && address < range.end;
}

/* Messages. */

static void answer(const struct traced_thread *thread, uint64_t start_unix_ns)
{
    memory_write(thread, IN_PACT(thread, start_unix_ns), &start_unix_ns, sizeof start_unix_ns);
}

/* Probes that get no answer count alone, as those of an inner job must. So must those under an
 * emulator such as valgrind, whose code makes their calls, and where no mark can be found. */
static void meet(struct traced_thread *thread, struct stop *stop)
{
    struct tracee *process = thread->process;
    struct probes *probes = &process->probes;
    uintptr_t address = *stop_argument(stop, 1);
    struct pact pact;

    if (!process->is_counted || !memory_read(thread, address, &pact, sizeof pact) ||
        pact.release != SPOOL_MAGIC)
        return;

    bool is_emulated = pact.own.end && !is_within(pact.own, stop_instruction(stop));

    probes->address = address;
    probes->pact = pact;
    answer(thread, is_emulated ? 0 : process->start_unix_ns);
    if (is_emulated && counting_turn_to(thread))
        counting_give_up("an emulator");
}

bool probes_hear(struct traced_thread *thread, struct stop *stop)
{
    struct tracee *process = thread->process;
    unsigned long long message = *stop_argument(stop, 2);

    if (stop_number(stop) != SYS_lseek || (int)*stop_argument(stop, 0) != PACT_DESCRIPTOR)
        return false;

    if (message == PACT_MEET || message == PACT_SPOOL)
        meet(thread, stop);
    if (message == PACT_WITHIN_MPI || message == PACT_OUTSIDE_MPI)
        thread->is_within_mpi = message == PACT_WITHIN_MPI;
    if (message == PACT_SEAL) {
        counting_close(thread);
        process->identity.start_ns++;
    }

    if (message == PACT_SPOOL)
        counting_note_probes_spool(thread);
    return true;
}

/* Whose a call is. */

/* Where the probes keep what they know of a descriptor; 0 if they have no place for it. */
static uintptr_t entry_of(const struct traced_thread *thread, int fd)
{
    const struct pact *pact = &thread->process->probes.pact;
    struct descriptor *chunk = NULL;

    if (fd < LOW_DESCRIPTORS)
        return fd < 0 ? 0 : (uintptr_t)(pact->low_descriptors + fd);

    memory_read(thread, (uintptr_t)(pact->descriptor_chunks + fd / DESCRIPTORS_IN_A_CHUNK), &chunk,
                sizeof(uintptr_t));
    return chunk ? (uintptr_t)(chunk + fd % DESCRIPTORS_IN_A_CHUNK) : 0;
}

static uintptr_t mark_of(const struct traced_thread *thread, const struct stop *stop)
{
    return stop_thread_pointer(stop) + (uintptr_t)thread->process->probes.pact.mark_offset;
}

/* siglongjmp may have left a mark behind. */
static bool is_marked(const struct traced_thread *thread, const struct stop *stop)
{
    struct pact_mark mark = {0};

    read_or_note(thread, mark_of(thread, stop), &mark, sizeof mark);
    return mark.frame && mark.frame - stop_stack(stop) < DEEPEST_CALL;
}

/* libc also fills, empties and places a stream's buffer outside any wrapper: at exit, for one. The
 * probes count those bytes as the program puts them there. A wide stream's go through another
 * buffer. */
static bool serves_stream(const struct traced_thread *thread, struct stop *stop)
{
    long number = stop_number(stop);
    uintptr_t entry = entry_of(thread, (int)*stop_argument(stop, 0));
    struct stream stream = {.next = (void *)(entry + offsetof(struct descriptor, stream))};
    const char *bytes = (const char *)*stop_argument(stop, 1);

    if (!entry || (number != SYS_read && number != SYS_write && number != SYS_lseek))
        return false;

    for (int i = 0; stream.next && i < MOST_STREAMS_ON_A_DESCRIPTOR; i++) {
        struct _IO_FILE file[1];

        if (!memory_read(thread, (uintptr_t)stream.next, &stream, sizeof stream))
            break;
        if (stream.node && memory_read(thread, (uintptr_t)stream.file, file, sizeof file) &&
            (number == SYS_lseek || file->_mode > 0 ||
             (bytes >= file->_IO_buf_base && bytes < file->_IO_buf_end)))
            return !is_set(thread, IN_PACT(thread, has_given_up));
    }
    return false;
}

static bool serves_aio(const struct traced_thread *thread, long number)
{
    bool may_be_so =
        number == SYS_pread64 || number == SYS_pwrite64 || system_call_shape(number) == SHAPE_SYNC;

    return may_be_so && thread->tid != thread->process->pid &&
           is_set(thread, IN_PACT(thread, uses_aio));
}

/* A signal handler may make a call of its own while the thread is marked, so only those of the
 * libraries beneath a wrapper are the wrapper's. liburing is none of them. */
bool probes_have(struct traced_thread *thread, struct stop *stop)
{
    const struct probes *probes = &thread->process->probes;
    enum call_shape shape = system_call_shape(stop_number(stop));
    bool may_be_liburing = shape == SHAPE_MAP || shape_is_on_ring(shape);
    bool is_beneath = false;

    if (!probes->address)
        return false;
    if (is_within(probes->pact.own, stop_instruction(stop)))
        return true;

    for (size_t i = 0; i < COUNT_OF(probes->pact.beneath); i++)
        is_beneath |= is_within(probes->pact.beneath[i], stop_instruction(stop));
    if (is_beneath)
        return is_marked(thread, stop) || serves_stream(thread, stop) ||
               serves_aio(thread, stop_number(stop));
    return may_be_liburing && is_marked(thread, stop);
}

static uint64_t ticks_of(const struct pact *pact, uint64_t ns)
{
    return pact->counts_cycles ? (uint64_t)((double)ns / timing_cycle_ns()) : ns;
}

/* Writing the mark is a part of the stop too, and takes about as long as reading it. */
void probes_note_stop(struct traced_thread *thread, const struct stop *stop, struct moment stopped)
{
    uintptr_t address = mark_of(thread, stop);
    uint64_t before_ns = clock_steady_ns();
    struct pact_mark mark = {0};

    if (!memory_read(thread, address, &mark, sizeof mark) || !mark.frame)
        return;

    uint64_t ns = timing_held_up(stopped) + (clock_steady_ns() - before_ns);

    mark.stopped_ticks += ticks_of(&thread->process->probes.pact, ns);
    memory_write(thread, address, &mark, sizeof mark);
}

/* Keeping the two tables of descriptors true. A child of vfork has descriptors of its own, and its
 * parent's table. */

static bool shares_table(const struct traced_thread *thread)
{
    return thread->process->probes.address && !thread->process->borrows_memory;
}

static void make_them_forget(const struct traced_thread *thread, int fd)
{
    static const uint64_t no_stamp = 0;
    uintptr_t entry = entry_of(thread, fd);
    struct descriptor known;

    if (!entry || !memory_read(thread, entry, &known, sizeof known))
        return;

    if (known.stamp)
        memory_write(thread, entry + offsetof(struct descriptor, stamp), &no_stamp,
                     sizeof no_stamp);
    if (known.stream.stamp)
        memory_write(thread, entry + offsetof(struct descriptor, stream.stamp), &no_stamp,
                     sizeof no_stamp);
}

/* The kernel's own table tells how high the numbers go. */
static void make_them_forget_range(const struct traced_thread *thread, unsigned first,
                                   unsigned last)
{
    char status[1024] = "";

    proc_read(NULL, thread_proc_id(thread), "status", status, sizeof status);

    uint64_t end = MIN(proc_value(status, "\nFDSize:", LOW_DESCRIPTORS), (uint64_t)last + 1);

    for (unsigned fd = first; fd < end; fd++)
        make_them_forget(thread, (int)fd);
}

void probes_share_positions(struct traced_thread *thread)
{
    uintptr_t address = (uintptr_t)thread->process->probes.pact.sharing_epoch;
    uint32_t epoch;

    if (!shares_table(thread) || !memory_read(thread, address, &epoch, sizeof epoch))
        return;

    epoch += SHARING_STEP;
    memory_write(thread, address, &epoch, sizeof epoch);
    thread->process->probes.has_opened = false;
}

/* The call may have moved the descriptor's position, or let another move it. */
static void unsettle(struct traced_thread *thread, const struct fd_call *call)
{
    uintptr_t entry = call->node ? entry_of(thread, call->fd) : 0;
    struct descriptor known;

    if (entry && memory_read(thread, entry, &known, sizeof known) &&
        (known.stamp || known.stream.stamp))
        probes_share_positions(thread);
}

void probes_before_call(struct traced_thread *thread)
{
    struct probes *probes = &thread->process->probes;
    const struct system_call *call = &thread->call;
    enum call_shape shape = system_call_shape(call->number);
    const long *a = call->arguments;

    if (!shares_table(thread))
        return;

    if (is_set(thread, IN_PACT(thread, has_called))) {
        memory_write(thread, IN_PACT(thread, has_called), &(uint32_t){false}, sizeof(uint32_t));
        descriptors_forget(0, UINT_MAX);
        probes->has_opened = probes->were_in_the_way = true;
    }

    /* A close counts only if its descriptor is known. */
    if (shape == SHAPE_CLOSE && probes->were_in_the_way)
        fd_call_begin((int)a[0]);

    if (shape == SHAPE_CLOSE)
        make_them_forget(thread, (int)a[0]);
    if (shape == SHAPE_CLOSE_RANGE && !(a[2] & CLOSE_RANGE_CLOEXEC))
        make_them_forget_range(thread, (unsigned)a[0], (unsigned)a[1]);
}

void probes_after_call(struct traced_thread *thread, long result)
{
    const struct system_call *call = &thread->call;
    enum call_shape shape = system_call_shape(call->number);

    if (!shares_table(thread) || result < 0)
        return;

    if (shape == SHAPE_DUPLICATE && result != call->on.fd)
        make_them_forget(thread, (int)result);
    if (!thread->process->probes.has_opened || !system_call_may_move_position(call->number))
        return;

    unsettle(thread, &call->on);
    if (shape == SHAPE_SEND || shape == SHAPE_COPY)
        unsettle(thread, &call->target);
}
