// POSIX asynchronous I/O: aio_write, aio_read and lio_listio.
// cflags: -lrt
// also: -D_FILE_OFFSET_BITS=64
// expect: POSIX data POSIX_WRITES 2 POSIX_BYTES_WRITTEN 3000 POSIX_MAX_BYTE_WRITTEN 2999
// expect: POSIX data POSIX_READS 1 POSIX_BYTES_READ 3000
// size: data 3000
#include "truth.h"
#include <aio.h>

static ssize_t finish(struct aiocb *request)
{
    while (aio_error(request) == EINPROGRESS)
        aio_suspend((const struct aiocb *[]){request}, 1, NULL);
    return aio_return(request);
}

int main(void)
{
    struct aiocb r = {.aio_fildes = create("data"), .aio_buf = buf, .aio_nbytes = 1000};
    r.aio_sigevent.sigev_notify = SIGEV_NONE;
    CHECK(aio_write(&r) == 0 && finish(&r) == 1000);
    r.aio_lio_opcode = LIO_WRITE;
    r.aio_offset = 1000;
    r.aio_nbytes = 2000;
    CHECK(lio_listio(LIO_WAIT, (struct aiocb *[]){&r}, 1, NULL) == 0 && finish(&r) == 2000);
    r.aio_offset = 0;
    r.aio_nbytes = 5000;
    CHECK(aio_read(&r) == 0 && finish(&r) == 3000);
}
