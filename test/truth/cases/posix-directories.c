// A relative name starts at the current directory, or at the descriptor, however that was opened.
// expect: POSIX a/by-chdir POSIX_BYTES_WRITTEN 1
// expect: POSIX a/after-failure POSIX_BYTES_WRITTEN 2
// expect: POSIX b/by-fchdir POSIX_BYTES_WRITTEN 3
// expect: POSIX a/by-openat POSIX_BYTES_WRITTEN 4
// expect: POSIX a/by-dup POSIX_BYTES_WRITTEN 5
// expect: POSIX c/by-opendir POSIX_BYTES_WRITTEN 6
// expect: POSIX d/by-raw-open POSIX_BYTES_WRITTEN 7
// expect: POSIX above POSIX_BYTES_WRITTEN 8
// expect: POSIX b/absolute POSIX_BYTES_WRITTEN 9
// expect: POSIX c/by-fchdir POSIX_BYTES_WRITTEN 10
// expect: POSIX * POSIX_BYTES_WRITTEN 55
#include "truth.h"
#include <dirent.h>
#include <limits.h>

static void write_at(int folder, const char *name, ssize_t bytes)
{
    put(openat(folder, name, O_WRONLY | O_CREAT, 0644), bytes);
}

int main(void)
{
    for (char name[] = "a"; name[0] <= 'd'; name[0]++)
        CHECK(mkdir(name, 0755) == 0);

    int a = open("a", O_RDONLY | O_DIRECTORY);
    int b = open("b/", O_PATH);
    DIR *c = opendir("c");
    int d = (int)syscall(SYS_openat, AT_FDCWD, "d", O_RDONLY);

    CHECK(c && chdir("a") == 0);
    write_file("by-chdir", 1);
    CHECK(chdir("missing") == -1);
    write_file("after-failure", 2);
    CHECK(fchdir(b) == 0);
    write_file("by-fchdir", 3);

    write_at(a, "by-openat", 4);
    write_at(dup(a), "by-dup", 5);
    write_at(dirfd(c), "by-opendir", 6);
    write_at(d, "by-raw-open", 7);
    write_at(a, "../above", 8);

    char here[PATH_MAX];
    char absolute[PATH_MAX + 16];
    CHECK(getcwd(here, sizeof here));
    snprintf(absolute, sizeof absolute, "%s/absolute", here);
    write_at(a, absolute, 9);

    CHECK(fchdir(dirfd(c)) == 0);
    write_file("by-fchdir", 10);
}
