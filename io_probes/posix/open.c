/* open, creat and the mkstemp family. */
#include "io_probes/calls/shared.h"
#include "io_probes/interpose.h"

#include <fcntl.h>
#include <stdarg.h>

enum { TEMPORARY_MODE = 0600 };

INTERPOSE(int, openat2, (int at, const char *path, const uint64_t *how, size_t size))
{
    uint64_t start = record_clock();

    return posix_count_open_how(start, COUNTED(openat2)(at, path, how, size),
                                (struct place){at, path}, how);
}

#define OPEN_WITH_MODE(name, directory, parameters, ...)                       \
    INTERPOSE(int, name, parameters)                                           \
    {                                                                          \
        va_list list;                                                          \
                                                                               \
        va_start(list, flags);                                                 \
        mode_t mode = open_takes_mode(flags) ? va_arg(list, mode_t) : 0;       \
        va_end(list);                                                          \
                                                                               \
        uint64_t start = record_clock();                                       \
        return posix_count_open(start, COUNTED(name)(__VA_ARGS__, mode),       \
                                (struct place){directory, path}, flags, mode); \
    }

#define OPENING(name, directory, flags, mode, parameters, arguments)                             \
    INTERPOSE(int, name, parameters)                                                             \
    {                                                                                            \
        uint64_t start = record_clock();                                                         \
        return posix_count_open(start, COUNTED(name) arguments, (struct place){directory, path}, \
                                flags, mode);                                                    \
    }

#define OPEN(name) OPEN_WITH_MODE(name, AT_FDCWD, (const char *path, int flags, ...), path, flags)
#define OPEN_AT(name) \
    OPEN_WITH_MODE(name, at, (int at, const char *path, int flags, ...), at, path, flags)
#define OPEN_CHECKED(name) \
    OPENING(name, AT_FDCWD, flags, 0, (const char *path, int flags), (path, flags))
#define OPEN_AT_CHECKED(name) \
    OPENING(name, at, flags, 0, (int at, const char *path, int flags), (at, path, flags))
#define CREATE(name) \
    OPENING(name, AT_FDCWD, O_CREAT, mode, (const char *path, mode_t mode), (path, mode))
#define TEMPORARY(name, flags, parameters, arguments)                                 \
    OPENING(name, AT_FDCWD, (flags) | O_CREAT, TEMPORARY_MODE, parameters, arguments) \
    OPENING(name##64, AT_FDCWD, (flags) | O_CREAT, TEMPORARY_MODE, parameters, arguments)

OPEN(open)
OPEN(open64)
OPEN(__open)
OPEN(__open64)
OPEN_AT(openat)
OPEN_AT(openat64)
OPEN_CHECKED(__open_2)
OPEN_CHECKED(__open64_2)
OPEN_AT_CHECKED(__openat_2)
OPEN_AT_CHECKED(__openat64_2)
CREATE(creat)
CREATE(creat64)
TEMPORARY(mkstemp, 0, (char *path), (path))
TEMPORARY(mkstemps, 0, (char *path, int suffix), (path, suffix))
TEMPORARY(mkostemp, flags, (char *path, int flags), (path, flags))
TEMPORARY(mkostemps, flags, (char *path, int suffix, int flags), (path, suffix, flags))
