/* The calls after which the spool's unused address space would count against the program. */
#include "io_probes/interpose.h"
#include "runtime/runtime.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/types.h>

/* What the spool may still grow by in a process that locks its memory. */
enum { ROOM_WHEN_LOCKED = 256 << 10 };

#define SETS_LIMIT(name, parameters, arguments)                                     \
    INTERPOSE(int, name, parameters)                                                \
    {                                                                               \
        int result = REAL(name) arguments;                                          \
                                                                                    \
        if (result == 0 && limit && resource == RLIMIT_AS && runtime_is_counting()) \
            spool_shrink(SIZE_MAX);                                                 \
        return result;                                                              \
    }

#define SETRLIMIT(name) SETS_LIMIT(name, (int resource, const void *limit), (resource, limit))
#define PRLIMIT(name)                                                             \
    SETS_LIMIT(name, (pid_t process, int resource, const void *limit, void *old), \
               (process, resource, limit, old))

SETRLIMIT(setrlimit)
SETRLIMIT(setrlimit64)
PRLIMIT(prlimit)
PRLIMIT(prlimit64)

/* The kernel compares RLIMIT_MEMLOCK with all mappings, even those without access. */
INTERPOSE(int, mlockall, (int flags))
{
    int program_errno = errno;
    int result = REAL(mlockall)(flags);

    if (result == 0 || errno != ENOMEM || !runtime_is_counting())
        return result;

    spool_shrink(LOAD(spool_header()->reserved) + ROOM_WHEN_LOCKED);
    errno = program_errno;
    return REAL(mlockall)(flags);
}
