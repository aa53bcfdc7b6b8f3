// libaio's vectors, syncs and batches. A short read counts what it read; a failed one, nothing.
// cflags: -laio
// expect: POSIX data POSIX_WRITES 2 POSIX_BYTES_WRITTEN 600 POSIX_MAX_BYTE_WRITTEN 1299
// expect: POSIX data POSIX_READS 1 POSIX_BYTES_READ 250 POSIX_MAX_BYTE_READ 1299
// expect: POSIX data POSIX_FSYNCS 1 POSIX_FDSYNCS 1
// expect: POSIX other POSIX_WRITES 1 POSIX_BYTES_WRITTEN 700 POSIX_READS 0
// size: data 1300
#include "truth.h"
#include <libaio.h>
#include <sys/uio.h>

int main(void)
{
    const struct iovec parts[] = {{buf, 100}, {buf + 1024, 200}};
    int data = create("data");
    int other = creat("other", 0644);
    io_context_t context = 0;
    struct iocb requests[3];
    struct iocb *batch[] = {&requests[0], &requests[1], &requests[2]};
    struct io_event done[3];

    CHECK(io_queue_init(8, &context) == 0);
    io_prep_pwritev(&requests[0], data, parts, 2, 0);
    io_prep_pwritev(&requests[1], data, parts, 2, 1000);
    io_prep_pwrite(&requests[2], other, buf, 700, 0);
    CHECK(io_submit(context, 3, batch) == 3 && io_getevents(context, 3, 3, done, NULL) == 3);

    io_prep_fsync(&requests[0], data);
    io_prep_fdsync(&requests[1], data);
    CHECK(io_submit(context, 2, batch) == 2 && io_getevents(context, 2, 2, done, NULL) == 2);

    // The kernel takes the first, and stops at the read of a file opened for writing.
    io_prep_preadv(&requests[0], data, parts, 2, 1050);
    io_prep_pread(&requests[1], other, buf, 100, 0);
    CHECK(io_submit(context, 2, batch) == 1);
    CHECK(io_pgetevents(context, 1, 1, done, NULL, NULL) == 1 && done[0].res == 250);
    CHECK(io_destroy(context) == 0);
}
