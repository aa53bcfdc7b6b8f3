#include "io_probes/threads.h"

#include "base/glibc.h"

static const char never;

struct thread_marks thread_marks = {.is_single = &never};

void threads_find_marks(void)
{
    const char *is_single = glibc_optional("__libc_single_threaded");

    if (is_single)
        STORE(thread_marks.is_single, is_single);
    else
        STORE(thread_marks.older_mark,
              (intptr_t)(pthread_self() + CPU_MULTIPLE_THREADS_AT - cpu_thread_pointer()));
}
