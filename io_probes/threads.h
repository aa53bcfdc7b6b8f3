/* Whether the process has only ever had one thread, so that locks and atomics can be left out. */
#ifndef IOTREE_IO_PROBES_THREADS_H
#define IOTREE_IO_PROBES_THREADS_H

#include "base/cpu.h"

#include <stdbool.h>

struct thread_marks {
    /* glibc's __libc_single_threaded. Before 2.32 there is none, and this is a 0 of ours. */
    const char *is_single;

    /* Those releases instead mark each thread that has made another or was made by one. This is
     * the mark's distance from the thread pointer; 0 in later releases. */
    intptr_t older_mark;
};

extern INTERNAL struct thread_marks thread_marks;

/* Until this has been called, the process is taken to have several threads. */
void threads_find_marks(void);

HOT_INLINE bool is_single_threaded(void)
{
    if (*LOAD(thread_marks.is_single))
        return true;

    intptr_t older_mark = LOAD(thread_marks.older_mark);

    return UNLIKELY(older_mark) && !*(const int *)(cpu_thread_pointer() + older_mark);
}

#endif
