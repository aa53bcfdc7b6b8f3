/* The metadata calls that no file's record counts. They count by kind, in their directory. */
#include "io_probes/calls/count.h"
#include "io_probes/files/breakdown.h"
#include "io_probes/interpose.h"
#include "io_probes/traced.h"
#include "io_probes/versions.h"

#include <errno.h>
#include <fcntl.h>

/* No argument of these is wider than a register or of floating type, so each is passed on as a
 * word, whatever its type. Names give what we need: a `path`, what it is `at`, or an `fd`. */
typedef uintptr_t word;

#define BY_NAME(type, name, kind, at, failed, parameters, arguments)                 \
    INTERPOSE(type, name, parameters)                                                \
    {                                                                                \
        uint64_t start = record_clock();                                             \
        type result = COUNTED(name) arguments;                                       \
                                                                                     \
        breakdown_count_by_name(CALL_##kind, start, at, path, (failed) ? errno : 0); \
        return result;                                                               \
    }

#define ON_PATH(name, kind)                              \
    BY_NAME(long, name, kind, AT_FDCWD, (int)result < 0, \
            (const char *path, word a, word b, word c, word d), (path, a, b, c, d))
#define ON_PATH_AT(name, kind)                     \
    BY_NAME(long, name, kind, at, (int)result < 0, \
            (int at, const char *path, word a, word b, word c), (at, path, a, b, c))

#define BY_DESCRIPTOR(name, kind, error)                                                  \
    INTERPOSE(long, name, (int fd, word a, word b, word c, word d))                       \
    {                                                                                     \
        struct fd_call call = fd_call_begin(fd);                                          \
        long result = COUNTED(name)(fd, a, b, c, d);                                      \
                                                                                          \
        breakdown_count_by_record(CALL_##kind, call.start, call.node, call.stamp, error); \
        return result;                                                                    \
    }

#define ON_DESCRIPTOR(name, kind) BY_DESCRIPTOR(name, kind, (int)result < 0 ? errno : 0)

ON_PATH(statfs, STAT)
ON_PATH(statfs64, STAT)
ON_PATH(statvfs, STAT)
ON_PATH(statvfs64, STAT)

ON_PATH(access, ACCESS)
ON_PATH(eaccess, ACCESS)
ON_PATH(euidaccess, ACCESS)
ON_PATH_AT(faccessat, ACCESS)

ON_PATH(mkdir, MKDIR)
ON_PATH(mkfifo, MKDIR)
ON_PATH(mknod, MKDIR)
ON_PATH_AT(mkdirat, MKDIR)
ON_PATH_AT(mkfifoat, MKDIR)
ON_PATH_AT(mknodat, MKDIR)
BY_NAME(char *, mkdtemp, MKDIR, AT_FDCWD, !result, (char *path), (path))

/* What programs call that were built before glibc 2.33. */
BY_NAME(int, __xmknod, MKDIR, AT_FDCWD, result < 0, (word layout, const char *path, word a, word b),
        (layout, path, a, b))
BY_NAME(int, __xmknodat, MKDIR, at, result < 0,
        (word layout, int at, const char *path, word a, word b), (layout, at, path, a, b))

ON_PATH(unlink, UNLINK)
ON_PATH(rmdir, UNLINK)
ON_PATH(remove, UNLINK)
ON_PATH_AT(unlinkat, UNLINK)

ON_PATH(truncate, TRUNCATE)
ON_PATH(truncate64, TRUNCATE)
ON_DESCRIPTOR(ftruncate, TRUNCATE)
ON_DESCRIPTOR(ftruncate64, TRUNCATE)

ON_DESCRIPTOR(fallocate, FALLOCATE)
ON_DESCRIPTOR(fallocate64, FALLOCATE)
BY_DESCRIPTOR(posix_fallocate, FALLOCATE, (int)result)
BY_DESCRIPTOR(posix_fallocate64, FALLOCATE, (int)result)

ON_PATH(readlink, READLINK)
ON_PATH(__readlink_chk, READLINK)
ON_PATH_AT(readlinkat, READLINK)
ON_PATH_AT(__readlinkat_chk, READLINK)

#define RESOLVES(name)                                                                     \
    BY_NAME(char *, name, READLINK, AT_FDCWD, !result, (const char *path, word a, word b), \
            (path, a, b))

RESOLVES(__realpath_chk)
RESOLVES(canonicalize_file_name)

INTERPOSE_VERSIONS(REALPATH_VERSIONS, char *, realpath, (const char *path, char *room),
                   (path, room))
{
    uint64_t start = record_clock();
    char *result =
        (traced_is_so() ? (realpath_function *)traced_stub(next, false) : next)(path, room);

    breakdown_count_by_name(CALL_READLINK, start, AT_FDCWD, path, result ? 0 : errno);
    return result;
}

ON_DESCRIPTOR(flock, LOCK)
ON_DESCRIPTOR(lockf, LOCK)
ON_DESCRIPTOR(lockf64, LOCK)

ON_DESCRIPTOR(syncfs, SYNC)
ON_DESCRIPTOR(sync_file_range, SYNC)

INTERPOSE(void, sync, (void))
{
    uint64_t start = record_clock();

    COUNTED(sync)();
    breakdown_count_by_name(CALL_SYNC, start, AT_FDCWD, "/", 0);
}

BY_NAME(int, link, LINK, AT_FDCWD, result < 0, (word old, const char *path), (old, path))
BY_NAME(int, symlink, LINK, AT_FDCWD, result < 0, (word old, const char *path), (old, path))
BY_NAME(int, symlinkat, LINK, at, result < 0, (word old, int at, const char *path), (old, at, path))
BY_NAME(int, linkat, LINK, at, result < 0,
        (int old_at, word old, int at, const char *path, int flags), (old_at, old, at, path, flags))

ON_PATH(chmod, ATTRIBUTE)
ON_PATH(lchmod, ATTRIBUTE)
ON_PATH(chown, ATTRIBUTE)
ON_PATH(lchown, ATTRIBUTE)
ON_PATH(utime, ATTRIBUTE)
ON_PATH(utimes, ATTRIBUTE)
ON_PATH(lutimes, ATTRIBUTE)
ON_PATH(getxattr, GETXATTR)
ON_PATH(lgetxattr, GETXATTR)
ON_PATH(setxattr, ATTRIBUTE)
ON_PATH(lsetxattr, ATTRIBUTE)
ON_PATH(listxattr, GETXATTR)
ON_PATH(llistxattr, GETXATTR)
ON_PATH(removexattr, ATTRIBUTE)
ON_PATH_AT(fchmodat, ATTRIBUTE)
ON_PATH_AT(fchownat, ATTRIBUTE)
ON_PATH_AT(utimensat, ATTRIBUTE)
ON_DESCRIPTOR(fchmod, ATTRIBUTE)
ON_DESCRIPTOR(fchown, ATTRIBUTE)
ON_DESCRIPTOR(futimens, ATTRIBUTE)
ON_DESCRIPTOR(futimes, ATTRIBUTE)
ON_DESCRIPTOR(fgetxattr, GETXATTR)
ON_DESCRIPTOR(fsetxattr, ATTRIBUTE)
ON_DESCRIPTOR(flistxattr, GETXATTR)
