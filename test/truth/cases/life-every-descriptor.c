// The program finds no descriptor of ours, closes them all, and puts a file on every number.
// expect: POSIX first POSIX_BYTES_WRITTEN 10
// expect: POSIX everywhere POSIX_WRITES 200 POSIX_MAX_BYTE_WRITTEN 199
// expect: POSIX last POSIX_BYTES_WRITTEN 30
// expect: POSIX in-child POSIX_BYTES_WRITTEN 40
// size: everywhere 200
#include "truth.h"

enum { NUMBERS = 200 };

int main(void)
{
    int fd = create("first");

    put(fd, 10);
    for (int other = fd + 1; other < NUMBERS; other++)
        CHECK(close(other) == -1 && errno == EBADF);

    closefrom(0);
    CHECK(create("everywhere") == 0);
    for (fd = 0; fd < NUMBERS; fd++) {
        CHECK(dup2(0, fd) == fd);
        put(fd, 1);
    }

    CHECK(syscall(SYS_close_range, 0, ~0U, 0) == 0 && create("last") == 0);
    put(0, 30);

    pid_t child = fork();

    if (child == 0) {
        CHECK(create("in-child") == 1);
        put(1, 40);
    }
    return child ? reap(child) : 0;
}
