// vfork children share the parent's memory: one closes a file and execs, one just exits.
// expect: POSIX closed-in-child POSIX_BYTES_WRITTEN 200
// expect: POSIX child POSIX_BYTES_WRITTEN 300
// expect: POSIX afterwards POSIX_BYTES_WRITTEN 400
#include "truth.h"

int main(int argc, char **argv)
{
    if (argc > 1) {
        write_file("child", 300);
        return 0;
    }

    int fd = create("closed-in-child");
    put(fd, 100);
    pid_t child = vfork();
    if (child == 0) {
        close(fd);
        execl(argv[0], argv[0], "child", NULL);
        _exit(1);
    }
    CHECK(reap(child) == 0);
    put(fd, 100);
    if ((child = vfork()) == 0)
        _exit(127); // what a shell does when exec fails
    CHECK(reap(child) == 127);
    write_file("afterwards", 400);
}
