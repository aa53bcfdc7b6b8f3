#include "io_probes/traced.h"

#include "base/symbols.h"
#include "io_probes/calls/system_call.h"

#include <errno.h>

/* traced_stubs.S has the first two, and its stubs call traced_enter. */
extern const char traced_stubs[TRACED_STUBS][TRACED_STUB_SIZE];
long traced_call_with_pass(long a, long b, long c, long d, long e, word_function *function);
long traced_enter(long a, long b, long c, long d, long e, long f, unsigned stub);

static struct pact pact;
static THREAD_LOCAL struct pact_mark mark;
static bool is_known;

bool traced_has_tracer;

/* What each stub calls: an address, above a bit for `is_wide`. */
static BULKY uintptr_t targets[TRACED_STUBS];

/* Meeting. */

static void say(enum pact_message message)
{
    SYSCALL(lseek, PACT_DESCRIPTOR, &pact, message, 0, 0, 0);
}

/* A library's code lies between its header and its dynamic section. */
static struct code_range range_of(const struct link_map *library)
{
    return (struct code_range){library->l_addr, (uintptr_t)library->l_ld};
}

static void describe_code(void)
{
    const struct link_map *library = symbols_own_object();

    if (library)
        pact.own = range_of(library);
    for (size_t i = 0; library && i < COUNT_OF(pact.beneath); i++) {
        if (symbol_address(library, "gnu_get_libc_version", NULL))
            break;

        library = symbol_owner_up_to_libc(library->l_next, "write");
        if (library)
            pact.beneath[i] = range_of(library);
    }
}

/* The first message only asks, so that a program without a tracer is spared the rest. */
void traced_meet(bool may_be_traced)
{
    pact.release = SPOOL_MAGIC;
    if (may_be_traced)
        say(PACT_MEET);

    if (FOLLOW(pact.start_unix_ns)) {
        describe_code();
        pact.mark_offset = (intptr_t)((uintptr_t)&mark - cpu_thread_pointer());
        pact.low_descriptors = low_descriptors;
        pact.descriptor_chunks = descriptor_chunks;
        pact.sharing_epoch = &sharing_epoch;
        pact.counts_cycles = clock_counts_cycles;
        say(PACT_MEET);
    }

    /* Without cycles, the end of each call is asked of subject_call_end. */
    if (FOLLOW(pact.start_unix_ns)) {
        STORE(clock_reads_cycles, false);
        STORE(traced_has_tracer, true);
    }
    PUBLISH(is_known, true);
}

bool traced_is_known(void)
{
    return FOLLOW(is_known);
}

void traced_tell(enum pact_message message)
{
    if (traced_is_so())
        say(message);
}

void traced_note_aio(void)
{
    if (!LOAD(pact.uses_aio))
        STORE(pact.uses_aio, true);
}

uint64_t traced_start_unix_ns(void)
{
    return LOAD(pact.start_unix_ns);
}

/* Marking. */

/* Most calls only read it, so threads don't contend for it. */
static void note_call(void)
{
    if (!LOAD(pact.has_called))
        STORE(pact.has_called, true);
}

/* Gives the mark that is to be put back. */
static uintptr_t begin_call(uintptr_t frame)
{
    uintptr_t outer = mark.frame;

    if (outer && stats_mark_is_abandoned(outer, frame))
        outer = 0;
    STORE(mark.stopped_ticks, 0);
    STORE(mark.frame, frame);
    note_call();
    return outer;
}

static long end_call(uintptr_t outer, long result)
{
    STORE(mark.frame, outer);
    note_call();
    return result;
}

/* A call that the probes won't count is left to the tracer. */
long traced_call(word_function *function, const long *arguments, bool is_wide)
{
    const long *a = arguments;

    if (runtime_lets_calls_pass()) {
        if (!runtime_in_vfork_child())
            STORE(pact.has_given_up, true);
        return function(a[0], a[1], a[2], a[3], a[4], a[5]);
    }

    uintptr_t outer = begin_call(stats_stack_mark());

    return end_call(outer, is_wide ? function(a[0], a[1], a[2], a[3], a[4], a[5])
                                   : traced_call_with_pass(a[0], a[1], a[2], a[3], a[4], function));
}

long traced_enter(long a, long b, long c, long d, long e, long f, unsigned stub)
{
    uintptr_t target = LOAD(targets[stub]);

    return traced_call((word_function *)(target >> 1), (const long[]){a, b, c, d, e, f},
                       target & 1);
}

void *traced_stub(void *function, bool is_wide)
{
    uintptr_t target = (uintptr_t)function << 1 | is_wide;

    for (size_t stub = 0; stub < TRACED_STUBS; stub++) {
        uintptr_t found = 0;

        if (__atomic_compare_exchange_n(&targets[stub], &found, target, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE) ||
            found == target)
            return (void *)traced_stubs[stub];
    }
    return function;
}

/* It is made here, since libc's function would leave the pass on the stack. */
long traced_system_call(long number, const long *arguments)
{
    const long *a = arguments;
    uintptr_t outer = begin_call(stats_stack_mark());
    long result = end_call(outer, system_call_may_pass(number)
                                      ? cpu_syscall_with_pass(number, a[0], a[1], a[2], a[3], a[4])
                                      : cpu_syscall(number, a[0], a[1], a[2], a[3], a[4], a[5]));

    if (!syscall_has_failed(result))
        return result;

    errno = (int)-result;
    return -1;
}

uint64_t traced_stopped_ticks(void)
{
    return LOAD(mark.stopped_ticks);
}
