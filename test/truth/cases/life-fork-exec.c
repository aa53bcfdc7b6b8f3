// A forked child runs a new program, and both processes write.
// expect: POSIX parent POSIX_BYTES_WRITTEN 200
// expect: POSIX child POSIX_BYTES_WRITTEN 300
#include "truth.h"

int main(int argc, char **argv)
{
    if (argc > 1) {
        write_file("child", 300);
        return 0;
    }

    int fd = create("parent");
    put(fd, 100);
    pid_t child = fork();
    if (child == 0)
        CHECK(execl(argv[0], argv[0], "child", NULL) == 0);
    CHECK(reap(child) == 0);
    put(fd, 100);
}
