// renameat and renameat2 resolve each name in its own directory. A failed rename counts nothing.
// expect: POSIX a/first POSIX_RENAME_SOURCES 1 POSIX_RENAME_TARGETS 0 POSIX_BYTES_WRITTEN 100
// expect: POSIX b/second POSIX_RENAME_SOURCES 1 POSIX_RENAME_TARGETS 1
// expect: POSIX third POSIX_RENAME_SOURCES 0 POSIX_RENAME_TARGETS 1 POSIX_BYTES_READ 100
// expect: POSIX taken POSIX_RENAME_TARGETS 0
// input: taken 1
// size: third 100
#include "truth.h"

int main(void)
{
    CHECK(mkdir("a", 0755) == 0 && mkdir("b", 0755) == 0);
    int a = open("a", O_RDONLY | O_DIRECTORY);
    int b = open("b", O_PATH);

    write_file("a/first", 100);
    CHECK(renameat(a, "first", b, "second") == 0);
    CHECK(renameat2(b, "second", AT_FDCWD, "third", RENAME_NOREPLACE) == 0);
    CHECK(renameat2(AT_FDCWD, "third", AT_FDCWD, "taken", RENAME_NOREPLACE) == -1);
    get(open("third", O_RDONLY), 100);
}
