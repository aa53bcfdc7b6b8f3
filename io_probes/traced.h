/* The probes' half of their pact with the tracer (io_probes/kernel/tracer/pact.h). Without a tracer
 * none of it is on a call's way. Any thread or signal handler may call these; errno is kept. */
#ifndef IOTREE_IO_PROBES_TRACED_H
#define IOTREE_IO_PROBES_TRACED_H

#define TRACED_STUBS 1024
#define TRACED_STUB_SIZE 16

#ifndef __ASSEMBLER__

#include "io_probes/kernel/tracer/pact.h"

/* Asks whether there is a tracer, once the settings are read. */
void traced_meet(bool may_be_traced);

/* Whether that has been asked, and the answer. */
bool traced_is_known(void);

extern INTERNAL bool traced_has_tracer;

static inline bool traced_is_so(void)
{
    return UNLIKELY(LOAD(traced_has_tracer));
}

/* Does nothing without a tracer. */
void traced_tell(enum pact_message message);

/* From now on, calls like those of libc's threads for POSIX AIO are taken to be theirs. */
void traced_note_aio(void);

/* When the tracer saw this program begin, once it was told of the spool; else 0. */
uint64_t traced_start_unix_ns(void);

/* The rest is for a program that is traced. A `function` takes and gives only words. */
typedef long word_function(long a, long b, long c, long d, long e, long f);

/* Makes a call that the caller counts. It gets the pass in its sixth argument, unless it `is_wide`
 * and needs all six. */
long traced_call(word_function *function, const long *arguments, bool is_wide);

/* A function that does the same with its own arguments. */
void *traced_stub(void *function, bool is_wide);

/* The same for syscall(), whose `errno` it sets. */
long traced_system_call(long number, const long *arguments);

/* What the tracer's stops added to this thread's latest such call. */
uint64_t traced_stopped_ticks(void);

#endif
#endif
