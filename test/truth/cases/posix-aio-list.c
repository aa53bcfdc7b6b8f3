// Each request of a list counts on its own file, once; so does aio_fsync. Failed ones don't.
// cflags: -lrt
// also: -D_FILE_OFFSET_BITS=64
// expect: POSIX out POSIX_WRITES 64 POSIX_BYTES_WRITTEN 6400 POSIX_MAX_BYTE_WRITTEN 6399
// expect: POSIX out POSIX_FSYNCS 1 POSIX_FDSYNCS 1 POSIX_READS 0
// expect: POSIX in POSIX_READS 1 POSIX_BYTES_READ 100 POSIX_MAX_BYTE_READ 999 POSIX_WRITES 0
// input: in 1000
// size: out 6400
#include "truth.h"
#include <aio.h>

enum { WRITES = 64 };

static struct aiocb request(int fd, int operation, off_t offset)
{
    return (struct aiocb){.aio_fildes = fd,
                          .aio_lio_opcode = operation,
                          .aio_buf = buf,
                          .aio_nbytes = 100,
                          .aio_offset = offset,
                          .aio_sigevent.sigev_notify = SIGEV_NONE};
}

static ssize_t finish(struct aiocb *pending)
{
    while (aio_error(pending) == EINPROGRESS)
        aio_suspend((const struct aiocb *[]){pending}, 1, NULL);
    return aio_return(pending);
}

int main(void)
{
    int in = open("in", O_RDONLY);
    int out = create("out");
    struct aiocb writes[WRITES];
    struct aiocb *list[WRITES];

    for (int i = 0; i < WRITES; i++) {
        writes[i] = request(out, LIO_WRITE, i * 100);
        list[i] = &writes[i];
    }
    CHECK(lio_listio(LIO_NOWAIT, list, WRITES, NULL) == 0);
    for (int i = WRITES - 1; i >= 0; i--)
        CHECK(finish(&writes[i]) == 100);

    struct aiocb reading = request(in, LIO_READ, 900);
    struct aiocb ignored = request(out, LIO_NOP, 0);
    CHECK(lio_listio(LIO_WAIT, (struct aiocb *[]){&ignored, NULL, &reading}, 3, NULL) == 0);
    CHECK(finish(&reading) == 100);

    struct aiocb refused = request(in, LIO_WRITE, 0);
    CHECK(aio_write(&refused) == -1 || finish(&refused) == -1);

    CHECK(aio_fsync(O_SYNC, &writes[0]) == 0 && finish(&writes[0]) == 0);
    CHECK(aio_fsync(O_DSYNC, &writes[0]) == 0 && finish(&writes[0]) == 0);
}
