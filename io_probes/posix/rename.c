/* The calls that change what a name means: rename, and changes of the working directory. */
#include "io_probes/calls/shared.h"
#include "io_probes/interpose.h"
#include "io_probes/versions.h"

#include <fcntl.h>
#include <fts.h>
#include <ftw.h>

#define RENAME(name, from_at, to_at, parameters, arguments)                                 \
    INTERPOSE(int, name, parameters)                                                        \
    {                                                                                       \
        uint64_t start = record_clock();                                                    \
        int result = COUNTED(name) arguments;                                               \
                                                                                            \
        posix_count_rename(start, (struct place){from_at, from}, (struct place){to_at, to}, \
                           result);                                                         \
        return result;                                                                      \
    }

RENAME(rename, AT_FDCWD, AT_FDCWD, (const char *from, const char *to), (from, to))
RENAME(renameat, from_at, to_at, (int from_at, const char *from, int to_at, const char *to),
       (from_at, from, to_at, to))
RENAME(renameat2, from_at, to_at,
       (int from_at, const char *from, int to_at, const char *to, unsigned flags),
       (from_at, from, to_at, to, flags))

#define CHANGES_DIRECTORY(name, parameters, arguments) \
    INTERPOSE(int, name, parameters)                   \
    {                                                  \
        int result = COUNTED(name) arguments;          \
                                                       \
        path_working_directory_changed();              \
        return result;                                 \
    }

CHANGES_DIRECTORY(chdir, (const char *path), (path))
CHANGES_DIRECTORY(fchdir, (int fd), (fd))

/* libc's tree walks change directory by calls of their own. */
#define NFTW(name)                                                          \
    INTERPOSE_VERSIONS(NFTW_VERSIONS, int, name,                            \
                       (const char *top, void *visit, int most, int flags), \
                       (top, visit, most, flags))                           \
    {                                                                       \
        if (flags & FTW_CHDIR)                                              \
            path_working_directory_wanders();                               \
        return next(top, visit, most, flags);                               \
    }

#define FTS_OPEN(name)                                                   \
    INTERPOSE(void *, name, (char *const *tops, int flags, void *order)) \
    {                                                                    \
        if (!(flags & FTS_NOCHDIR))                                      \
            path_working_directory_wanders();                            \
        return REAL(name)(tops, flags, order);                           \
    }

NFTW(nftw)
NFTW(nftw64)
FTS_OPEN(fts_open)
FTS_OPEN(fts64_open)
