#include "io_probes/posix/uring.h"

#include "io_probes/files/descriptor.h"
#include "io_probes/files/path.h"
#include "io_probes/interpose.h"
#include "io_probes/late_binding.h"
#include "io_probes/life/blind_spot.h"
#include "runtime/runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>

enum { FIRST_TRIED = 3, TRIED = 32 };

void uring_look_at(int fd)
{
    static const char ring[] = "anon_inode:[io_uring]";
    char target[sizeof ring] = "";
    struct stat status = {0};

    /* /proc is slow, and an anonymous inode has no type. */
    if (SYSCALL(fstat, fd, &status) < 0 || (status.st_mode & S_IFMT))
        return;

    path_read_descriptor_link(fd, target, sizeof target - 1);
    if (strcmp(target, ring) == 0)
        blind_spot_here(BLIND_IO_URING_AT);
}

void uring_look_around(void)
{
    struct pollfd tried[TRIED];

    for (int i = 0; i < TRIED; i++) {
        const struct descriptor *known = descriptor_at(FIRST_TRIED + i);
        bool is_file = descriptor_is_known(known) && LOAD(known->node);

        tried[i] = (struct pollfd){.fd = is_file ? -1 : FIRST_TRIED + i};
    }

    SYSCALL(ppoll, tried, TRIED, &(struct timespec){0});
    for (int i = 0; i < TRIED; i++)
        if (tried[i].fd >= 0 && !(tried[i].revents & POLLNVAL))
            uring_look_at(tried[i].fd);
}

/* liburing makes its system calls inline, and may be loaded late. None of its functions that make
 * a ring has more than five arguments, and all give minus an error number. */
#define MAKES_RING(name)                                                \
    INTERPOSE(int, name, (long a, long b, long c, long d, long e))      \
    {                                                                   \
        static void *next;                                              \
                                                                        \
        if (!LOAD(next))                                                \
            STORE(next, late_find(#name, __builtin_return_address(0))); \
                                                                        \
        __typeof__(&interposed_##name) real = LOAD(next);               \
        int result = real ? real(a, b, c, d, e) : -ENOSYS;              \
                                                                        \
        if (result >= 0)                                                \
            blind_spot_here(BLIND_IO_URING_AT);                         \
        return result;                                                  \
    }

MAKES_RING(io_uring_setup)
MAKES_RING(io_uring_queue_init)
MAKES_RING(io_uring_queue_init_params)
MAKES_RING(io_uring_queue_init_mem)
