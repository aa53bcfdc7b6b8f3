/* What the probes and the tracer agree on, so that each call counts once.
 *
 * A wrapper that counts its call marks its thread for as long as the real function runs, and hands
 * that function the pass (base/pass.h). Where the pass is still in its register as libc makes the
 * system call, there is no stop. Elsewhere, as within a stream, the tracer reads the mark and lets
 * the call go. io_probes/traced.c is the probes' half, and probes.c here is the tracer's. */
#ifndef IOTREE_IO_PROBES_KERNEL_TRACER_PACT_H
#define IOTREE_IO_PROBES_KERNEL_TRACER_PACT_H

#include "io_probes/files/descriptor.h"

/* The probes speak by lseek(PACT_DESCRIPTOR, pact, message), which fails and does no harm. */
enum { PACT_DESCRIPTOR = -0x10733 };

enum pact_message {
    PACT_MEET,  /* the program has probes */
    PACT_SPOOL, /* and they have opened a spool */
    PACT_WITHIN_MPI,
    PACT_OUTSIDE_MPI,
    PACT_SEAL, /* they are about to write a log, which needs the tracer's spool closed */
};

/* Each thread has one. */
struct pact_mark {
    uintptr_t frame;        /* on the stack, of the wrapper whose call is under way; else 0 */
    uint64_t stopped_ticks; /* the tracer's stops have added so many to that call */
};

struct code_range {
    uintptr_t start;
    uintptr_t end;
};

enum { MOST_LIBRARIES_BENEATH = 4 };

/* Each program has one. The addresses are the program's. */
struct pact {
    uint64_t release; /* SPOOL_MAGIC */
    struct code_range own;
    struct code_range beneath[MOST_LIBRARIES_BENEATH]; /* libc, and what else wraps its calls */
    intptr_t mark_offset;                              /* from the thread pointer */
    struct descriptor *low_descriptors;
    struct descriptor **descriptor_chunks;
    uint32_t *sharing_epoch;
    uint32_t counts_cycles;

    /* libc has threads that serve requests of POSIX AIO, which the probes count. */
    uint32_t uses_aio;

    /* They count no more in this process, and leave even their streams to the tracer. */
    uint32_t has_given_up;

    /* The probes set this around each marked call, and the tracer clears it. */
    uint32_t has_called;

    /* The tracer's answer: when the program began, by which readers join the two spools. */
    uint64_t start_unix_ns;
};

#endif
