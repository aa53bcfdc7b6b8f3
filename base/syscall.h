/* System calls that bypass libc: no interposer sees them, errno stays as it is, and none is a
 * cancellation point. */
#ifndef IOTREE_BASE_SYSCALL_H
#define IOTREE_BASE_SYSCALL_H

#include "base/cpu.h"

#include <sched.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

/* What the headers of Linux 4.18 and glibc 2.28 lack. Calls that are this new have the same number
 * on every processor. */
#ifndef SYS_io_uring_setup
#define SYS_io_uring_setup 425
#endif
#ifndef SYS_io_uring_enter
#define SYS_io_uring_enter 426
#endif
#ifndef SYS_io_uring_register
#define SYS_io_uring_register 427
#endif
#ifndef SYS_fsopen
#define SYS_fsopen 430
#endif
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif
#ifndef SYS_clone3
#define SYS_clone3 435
#endif
#ifndef SYS_close_range
#define SYS_close_range 436
#endif
#ifndef SYS_openat2
#define SYS_openat2 437
#endif
#ifndef SYS_pidfd_getfd
#define SYS_pidfd_getfd 438
#endif
#ifndef SYS_faccessat2
#define SYS_faccessat2 439
#endif
#ifndef SYS_epoll_pwait2
#define SYS_epoll_pwait2 441
#endif
#ifndef SYS_fchmodat2
#define SYS_fchmodat2 452
#endif
#ifndef CLOSE_RANGE_UNSHARE
#define CLOSE_RANGE_UNSHARE (1U << 1)
#endif
#ifndef CLOSE_RANGE_CLOEXEC
#define CLOSE_RANGE_CLOEXEC (1U << 2)
#endif
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif
#ifndef CLONE_NEWTIME
#define CLONE_NEWTIME 0x80
#endif

/* Whether what the kernel gave is minus an error number. */
static inline bool syscall_has_failed(long result)
{
    return (unsigned long)result > -4096UL;
}

/* SYSCALL(close, fd) gives the call's result, or minus its error number. Missing arguments are 0,
 * but for the sixth, which is the pass (base/pass.h). */
#define SYSCALL(...)                                                                              \
    SYSCALL_BY_COUNT(__VA_ARGS__, SYSCALL_OF_SIX, SYSCALL_PADDED, SYSCALL_PADDED, SYSCALL_PADDED, \
                     SYSCALL_PADDED, SYSCALL_PADDED, SYSCALL_PADDED, 0)                           \
    (__VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define SYSCALL_BY_COUNT(name, a, b, c, d, e, f, chosen, ...) chosen
#define SYSCALL_OF_SIX(name, a, b, c, d, e, f, ...) \
    cpu_syscall(SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define SYSCALL_PADDED(name, a, b, c, d, e, ...) \
    cpu_syscall_with_pass(SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e))

#endif
