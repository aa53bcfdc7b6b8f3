// A handler forks at any point of a call. Each child writes, then goes back and finishes that call.
// expect: POSIX child POSIX_WRITES 600 POSIX_BYTES_WRITTEN 6000
// expect: STDIO stream STDIO_WRITES >=1
// also: -DFORK=_Fork
// also: -DFORK=raw_fork
#include "truth.h"
#include <sys/time.h>

#ifndef FORK
#define FORK fork
#endif

enum { CHILDREN = 300 };

static volatile sig_atomic_t children;
static volatile sig_atomic_t is_child;

static void arm(void)
{
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 100 + children}, NULL) ==
          0);
}

static void on_alarm(int number)
{
    pid_t child = FORK();

    (void)number;
    if (child == 0) {
        write_file("child", 10);
        is_child = 1;
        return;
    }

    CHECK(reap(child) == 0);
    if (++children < CHILDREN)
        arm();
}

int main(void)
{
    FILE *stream = open_stream("stream", "w");
    int fd = create("data");

    signal(SIGALRM, on_alarm);
    arm();
    for (int turn = 0; children < CHILDREN && !is_child; turn++) {
        for (int i = 0; i < 100; i++)
            CHECK(fputc_unlocked('x', stream) == 'x');
        CHECK(pwrite(fd, buf, 1 + turn % 50, 0) > 0);
        if (turn % 8 == 0)
            CHECK(close(create("opened")) == 0 && fseek(stream, 0, SEEK_SET) == 0);
    }

    if (is_child) {
        write_file("child", 10);
        _exit(0);
    }
}
