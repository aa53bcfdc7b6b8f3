// Stats by descriptor, relative to a directory, and through the entry points of glibc before 2.33.
// also: -D_FILE_OFFSET_BITS=64
// expect: POSIX folder/by-path POSIX_STATS 2 POSIX_OPENS 0
// expect: POSIX by-descriptor POSIX_STATS 2 POSIX_OPENS 1
// expect: POSIX old POSIX_STATS 8 POSIX_OPENS 1
// expect: POSIX *missing FILES 0
// input: folder/by-path 10
// input: by-descriptor 20
// input: old 30
#include "truth.h"

enum { KERNEL_LAYOUT = 0 };

#if __GLIBC_PREREQ(2, 33)
int __xstat(int version, const char *path, struct stat *status);
int __xstat64(int version, const char *path, struct stat64 *status);
int __lxstat(int version, const char *path, struct stat *status);
int __lxstat64(int version, const char *path, struct stat64 *status);
int __fxstat(int version, int fd, struct stat *status);
int __fxstat64(int version, int fd, struct stat64 *status);
int __fxstatat(int version, int folder, const char *path, struct stat *status, int flags);
int __fxstatat64(int version, int folder, const char *path, struct stat64 *status, int flags);
#endif

int main(void)
{
    struct stat s;
    struct stat64 wide;
    struct statx x;
    int fd = open("folder", O_RDONLY | O_DIRECTORY);

    CHECK(fstatat(fd, "by-path", &s, AT_SYMLINK_NOFOLLOW) == 0 && s.st_size == 10);
    CHECK(statx(fd, "by-path", 0, STATX_SIZE, &x) == 0 && x.stx_size == 10);
    CHECK(stat("missing", &s) == -1 && errno == ENOENT);

    fd = open("by-descriptor", O_RDONLY);
    CHECK(fstatat(fd, "", &s, AT_EMPTY_PATH) == 0 && s.st_size == 20);
    CHECK(statx(fd, "", AT_EMPTY_PATH, STATX_SIZE, &x) == 0 && x.stx_size == 20);

    fd = open("old", O_RDONLY);
    CHECK(__xstat(KERNEL_LAYOUT, "old", &s) == 0 && s.st_size == 30);
    CHECK(__xstat64(KERNEL_LAYOUT, "old", &wide) == 0);
    CHECK(__lxstat(KERNEL_LAYOUT, "old", &s) == 0);
    CHECK(__lxstat64(KERNEL_LAYOUT, "old", &wide) == 0);
    CHECK(__fxstat(KERNEL_LAYOUT, fd, &s) == 0);
    CHECK(__fxstat64(KERNEL_LAYOUT, fd, &wide) == 0);
    CHECK(__fxstatat(KERNEL_LAYOUT, AT_FDCWD, "old", &s, 0) == 0);
    CHECK(__fxstatat64(KERNEL_LAYOUT, AT_FDCWD, "old", &wide, 0) == 0);
}
