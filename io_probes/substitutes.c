#include "io_probes/substitutes.h"

#include "base/file.h"
#include "base/syscall.h"
#include "io_probes/interpose.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

static long with_errno(long result)
{
    if (result >= 0)
        return result;

    errno = (int)-result;
    return -1;
}

/* `arguments` are the system call's, made of the function's own: a, b, c and d. */
#define BY_SYSTEM_CALL(name, ...)                                 \
    static long substitute_##name(long a, long b, long c, long d) \
    {                                                             \
        (void)a, (void)b, (void)c, (void)d;                       \
        return with_errno(SYSCALL(__VA_ARGS__));                  \
    }

BY_SYSTEM_CALL(stat, newfstatat, AT_FDCWD, a, b, 0)
BY_SYSTEM_CALL(lstat, newfstatat, AT_FDCWD, a, b, AT_SYMLINK_NOFOLLOW)
BY_SYSTEM_CALL(fstat, fstat, a, b)
BY_SYSTEM_CALL(fstatat, newfstatat, a, b, c, d)
BY_SYSTEM_CALL(mknod, mknodat, AT_FDCWD, a, b, c)
BY_SYSTEM_CALL(mknodat, mknodat, a, b, c, d)
BY_SYSTEM_CALL(getdents64, getdents64, a, b, MIN((size_t)c, INT_MAX))
BY_SYSTEM_CALL(close_range, close_range, a, b, c)
BY_SYSTEM_CALL(openat2, openat2, a, b, c, d)

static void substitute_closefrom(int first)
{
    file_close_range(first < 0 ? 0 : (unsigned)first, UINT_MAX);
}

/* glibc's own answer on a kernel that can't do it, upon which callers use posix_spawn. */
static int substitute_pidfd_spawn(void)
{
    return ENOSYS;
}

static const struct {
    const char *name;
    void *function;
} substitutes[] = {
    {"stat", substitute_stat},
    {"stat64", substitute_stat},
    {"lstat", substitute_lstat},
    {"lstat64", substitute_lstat},
    {"fstat", substitute_fstat},
    {"fstat64", substitute_fstat},
    {"fstatat", substitute_fstatat},
    {"fstatat64", substitute_fstatat},
    {"mknod", substitute_mknod},
    {"mknodat", substitute_mknodat},
    {"getdents64", substitute_getdents64},
    {"close_range", substitute_close_range},
    {"closefrom", substitute_closefrom},
    {"openat2", substitute_openat2},
    {"pidfd_spawn", substitute_pidfd_spawn},
    {"pidfd_spawnp", substitute_pidfd_spawn},
    {"_Fork", fork},
};

void *substitute_for(const char *name)
{
    static void *scan;
    static void *scan_wide;

    /* C23's differ only in reading "0b" as the start of a number. */
    if (strcmp(name, "__isoc23_vfscanf") == 0)
        return real_next(&scan, "__isoc99_vfscanf", NULL);
    if (strcmp(name, "__isoc23_vfwscanf") == 0)
        return real_next(&scan_wide, "__isoc99_vfwscanf", NULL);

    for (size_t i = 0; i < COUNT_OF(substitutes); i++)
        if (strcmp(name, substitutes[i].name) == 0)
            return substitutes[i].function;
    return NULL;
}
