// A vfork child opens, writes, renumbers and moves away. Its parent's counts stay right.
// expect: POSIX shared POSIX_MAX_BYTE_WRITTEN 249
// expect: POSIX other POSIX_BYTES_WRITTEN 30
// expect: POSIX later POSIX_BYTES_WRITTEN 10
// size: shared 250
#include "truth.h"

int main(void)
{
    int shared = create("shared");
    int other = create("other");

    put(shared, 100);
    CHECK(mkdir("elsewhere", 0755) == 0);

    pid_t child = vfork();

    if (child == 0) {
        put(shared, 50);
        CHECK(dup2(create("childs"), other) == other && chdir("elsewhere") == 0);
        put(other, 7);
        _exit(0);
    }

    CHECK(reap(child) == 0);
    put(shared, 100);
    put(other, 30);
    write_file("later", 10);
}
