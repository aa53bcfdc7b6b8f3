// Only a library uses asynchronous I/O. Before glibc 2.34 that is in librt, which then loads after
// libc.
// library: writer
// cflags: -Wl,--as-needed -lrt
// expect: POSIX data POSIX_WRITES 1 POSIX_BYTES_WRITTEN 700
// size: data 700
#include "truth.h"
#include <aio.h>

void write_later(int fd);

#ifdef LIBRARY
void write_later(int fd)
{
    struct aiocb request = {.aio_fildes = fd, .aio_buf = buf, .aio_nbytes = 700};

    CHECK(aio_write(&request) == 0);
    while (aio_error(&request) == EINPROGRESS)
        aio_suspend((const struct aiocb *[]){&request}, 1, NULL);
    CHECK(aio_return(&request) == 700);
}
#else
int main(void)
{
    write_later(create("data"));
}
#endif
