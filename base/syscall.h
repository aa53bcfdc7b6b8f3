/* System calls that bypass libc: no interposer sees them, errno stays as it is, and none is a
 * cancellation point. */
#ifndef IOTREE_BASE_SYSCALL_H
#define IOTREE_BASE_SYSCALL_H

#include "base/cpu.h"

#include <sys/syscall.h>

/* SYSCALL(close, fd) gives the call's result, or minus its error number. */
#define SYSCALL(...) SYSCALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYSCALL_PADDED(name, a, b, c, d, e, f, ...) \
    cpu_syscall(SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

#endif
