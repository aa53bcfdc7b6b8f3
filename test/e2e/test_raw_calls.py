"""A call counts the same through syscall() as through its function."""
import os
import platform
import shutil
from collections import Counter

import pytest

from counting import dumps

# BOTH(function, number, arguments) makes either call; RAW(...) and FUNCTION(...) differ in more.
PROGRAM = r"""
#include <dirent.h>
#include <linux/openat2.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <utime.h>

#ifdef IS_RAW
#define EITHER(function, ...) syscall(__VA_ARGS__)
#else
#define EITHER(function, ...) (long)function
#endif
#define AS(name, number, ...) EITHER(name(__VA_ARGS__), SYS_##number, __VA_ARGS__)
#define CALL(name, ...) AS(name, name, __VA_ARGS__)

int main(void)
{
    struct iovec parts[] = {{buf, 10}, {buf + 1, 20}};
    struct open_how how = {.flags = O_RDWR | O_CREAT, .mode = 0640};
    struct flock lock = {.l_type = F_RDLCK};
    struct statx extended;
    struct statfs volume;
    struct stat status;
    off_t at = 5;

    CALL(mkdirat, AT_FDCWD, "d", 0700);

    int folder = CALL(openat, AT_FDCWD, "d", O_RDONLY, 0);
    int a = CALL(openat, folder, "a", O_RDWR | O_CREAT, 0604);
    int b = EITHER(openat(folder, "b", how.flags, how.mode), SYS_openat2, folder, "b", &how,
                   sizeof how);

    CHECK(CALL(openat, folder, "absent", O_RDONLY, 0) == -1 && errno == ENOENT);
    CALL(write, a, buf, 100);
    CALL(writev, a, parts, 2);
    AS(pwrite, pwrite64, a, buf, 7, 300L);
    EITHER(pwritev(a, parts, 2, 400), SYS_pwritev, a, parts, 2, 400L, 0L);
    EITHER(pwritev2(a, parts, 2, 0, RWF_APPEND), SYS_pwritev2, a, parts, 2, 0L, 0L, RWF_APPEND);
    CALL(lseek, a, 3L, SEEK_SET);
    CALL(read, a, buf, 9);
    CALL(readv, a, parts, 2);
    AS(pread, pread64, a, buf, 11, 50L);
    EITHER(preadv(a, parts, 1, 60), SYS_preadv, a, parts, 1, 60L, 0L);
    EITHER(preadv2(a, parts, 2, -1, 0), SYS_preadv2, a, parts, 2, -1L, 0L, 0);
    CALL(sendfile, b, a, &at, 40);
    CALL(copy_file_range, a, &at, b, NULL, 15, 0);
    CALL(fsync, a), CALL(fdatasync, b), CALL(sync_file_range, a, 0L, 0L, 0);
    CALL(mmap, NULL, 10, PROT_READ, MAP_SHARED, a, 0L);
    CALL(write, CALL(dup, a), buf, 1);
    CALL(write, CALL(dup3, b, 50, 0), buf, 2);
    CALL(write, CALL(fcntl, a, F_DUPFD, 60), buf, 3);
    CALL(fcntl, a, F_SETLK, &lock), CALL(flock, a, LOCK_SH);
    CALL(fcntl, b, F_SETFL, O_APPEND), AS(pwrite, pwrite64, b, buf, 4, 0L);

    CALL(fstat, a, &status), AS(fstatat, newfstatat, folder, "a", &status, 0);
    CALL(statx, folder, "b", 0, STATX_BASIC_STATS, &extended);
    CALL(statx, b, "", AT_EMPTY_PATH, STATX_BASIC_STATS, &extended);
    CALL(statx, folder, "absent", 0, STATX_BASIC_STATS, &extended);
    CALL(statfs, "d/a", &volume), CALL(faccessat, folder, "a", F_OK, 0);
    CALL(truncate, "d/a", 500L), CALL(ftruncate, a, 600L), CALL(fallocate, a, 0, 0L, 700L);
    CALL(linkat, folder, "a", AT_FDCWD, "hard", 0), CALL(symlinkat, "a", folder, "soft");
    CALL(readlinkat, folder, "soft", buf, 9), CALL(unlinkat, folder, "soft", 0);
    CALL(fchmod, a, 0600), CALL(fchmodat, folder, "a", 0600, 0), CALL(fchown, a, -1, -1);
    CALL(utimensat, folder, "a", NULL, 0), EITHER(futimens(a, NULL), SYS_utimensat, a, 0L, 0L, 0);
    CALL(getxattr, "d/a", "user.x", buf, 9), CALL(flistxattr, a, buf, 99);
    CALL(renameat, folder, "b", AT_FDCWD, "c"), CALL(renameat2, AT_FDCWD, "c", folder, "e", 0);
    while (CALL(getdents64, folder, buf, 4096) > 0)
        continue;
#ifdef __x86_64__
    CALL(close, CALL(open, "d/f", O_CREAT | O_WRONLY, 0600)), CALL(creat, "d/g", 0660);
    CALL(stat, "d/f", &status), CALL(lstat, "d/f", &status), CALL(access, "d/f", F_OK);
    CALL(rename, "d/f", "d/h"), CALL(link, "d/h", "i"), CALL(symlink, "h", "d/j");
    CALL(readlink, "d/j", buf, 9), CALL(chmod, "d/h", 0600), CALL(utime, "d/h", NULL);
    CALL(unlink, "d/h"), CALL(mkdir, "d/k", 0700), CALL(rmdir, "d/k");
    CALL(write, CALL(dup2, a, 70), buf, 5);
#endif
    CALL(close, a), CALL(close, b);
}
"""


def counts(node, work, path=""):
    """Every counter that doesn't depend on time, by the path of its node."""
    path += f"|{node['class']} {node['name']}"
    found = Counter({(path, name): value for name, value in node["counters"].items()
                     if str(work) in path and "TIME" not in name and "LATENCY" not in name})
    for child in node["children"]:
        found.update(counts(child, work, path if node["class"] else ""))
    return found


def test_every_call_counts_as_its_function_does(profile, compile_c, work):
    if tuple(map(int, platform.release().split(".")[:2])) < (5, 6):
        pytest.skip("this kernel has no openat2")

    def counted(*flags):
        profile(compile_c(PROGRAM, "-w", *flags), flags=["--quiet", "--dest", "../dump:json"])
        shutil.rmtree("d")
        for name in os.listdir():
            os.unlink(name)
        return counts(dumps("../dump")[0], work)

    by_function = counted()
    assert counted("-DIS_RAW") == by_function
    assert sum(value for (_, name), value in by_function.items() if name == "POSIX_STATS") >= 4
