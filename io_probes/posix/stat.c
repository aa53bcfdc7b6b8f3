/* The stat family. */
#include "io_probes/calls/shared.h"
#include "io_probes/interpose.h"

#include <fcntl.h>
#include <sys/stat.h>

#define STATUS(name, at, path, mode, parameters, arguments)                                   \
    INTERPOSE(int, name, parameters)                                                          \
    {                                                                                         \
        uint64_t start = record_clock();                                                      \
        int result = COUNTED(name) arguments;                                                 \
                                                                                              \
        posix_count_stat(start, (struct place){at, path}, result ? 0 : status->mode, result); \
        return result;                                                                        \
    }

#define STATUS_AND_64(name, at, path, parameters, arguments) \
    STATUS(name, at, path, st_mode, parameters, arguments)   \
    STATUS(name##64, at, path, st_mode, parameters, arguments)

STATUS_AND_64(stat, AT_FDCWD, path, (const char *path, struct stat *status), (path, status))
STATUS_AND_64(lstat, AT_FDCWD, path, (const char *path, struct stat *status), (path, status))
STATUS_AND_64(fstat, fd, NULL, (int fd, struct stat *status), (fd, status))
STATUS_AND_64(fstatat, at, path, (int at, const char *path, struct stat *status, int flags),
              (at, path, status, flags))
STATUS(statx, at, path, stx_mode,
       (int at, const char *path, int flags, unsigned mask, struct statx *status),
       (at, path, flags, mask, status))

/* What programs call that were built before glibc 2.33. */
STATUS_AND_64(__xstat, AT_FDCWD, path, (int layout, const char *path, struct stat *status),
              (layout, path, status))
STATUS_AND_64(__lxstat, AT_FDCWD, path, (int layout, const char *path, struct stat *status),
              (layout, path, status))
STATUS_AND_64(__fxstat, fd, NULL, (int layout, int fd, struct stat *status), (layout, fd, status))
STATUS_AND_64(__fxstatat, at, path,
              (int layout, int at, const char *path, struct stat *status, int flags),
              (layout, at, path, status, flags))
