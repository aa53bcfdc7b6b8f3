// A signal handler writes while the interrupted code is itself writing.
// expect: POSIX main POSIX_WRITES 200000 POSIX_BYTES_WRITTEN 200000
// expect: POSIX handler POSIX_WRITES 2000 POSIX_BYTES_WRITTEN 20000
// size: handler 20000
#include "truth.h"

static volatile sig_atomic_t handler_fd, handled;

static void on_alarm(int number)
{
    if (number == SIGALRM && handled < 2000) {
        put(handler_fd, 10);
        handled++;
    }
}

int main(void)
{
    int fd = create("main");
    handler_fd = create("handler");
    CHECK(signal(SIGALRM, on_alarm) != SIG_ERR);
    ualarm(100, 100);
    for (int i = 0; i < 200000; i++)
        CHECK(pwrite(fd, buf, 1, 0) == 1);
    while (handled < 2000)
        pause();
    ualarm(0, 0);
}
