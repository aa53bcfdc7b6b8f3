// Pipes, FIFOs, sockets, terminals, devices and event counters have no record.
// expect: POSIX data POSIX_BYTES_WRITTEN 100
// only: data
#include "truth.h"
#include <sys/eventfd.h>
#include <sys/socket.h>

static void pass(int from, int to)
{
    put(from, 8);
    get(to, 8);
}

int main(void)
{
    int ends[2];

    memcpy(buf, "1234567\n", 9);
    CHECK(pipe(ends) == 0);
    pass(ends[1], ends[0]);
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    pass(ends[1], ends[0]);

    CHECK(mkfifo("fifo", 0600) == 0);
    int fifo = open("fifo", O_RDWR);
    pass(fifo, fifo);

    int keyboard = posix_openpt(O_RDWR | O_NOCTTY);
    CHECK(keyboard >= 0 && unlockpt(keyboard) == 0);
    const char *terminal = ptsname(keyboard);
    CHECK(terminal);
    pass(keyboard, open(terminal, O_RDWR | O_NOCTTY));

    int events = eventfd(0, 0);
    pass(events, events);
    pass(open("/dev/null", O_WRONLY), open("/dev/zero", O_RDONLY));

    write_file("data", 100);
}
