// io_uring with one small scattered read in flight.
// cause: random-access small-reads shallow-queue
// cflags: -luring
#include "answers.h"
#include <liburing.h>

int main(int argc, char **argv)
{
    if (IS("setup"))
        return make_file("table", 24), 0;

    int fd = open("table", O_RDONLY);
    struct io_uring ring;
    struct io_uring_cqe *done;

    assert(io_uring_queue_init(8, &ring, 0) == 0);
    for (int i = 0; i < (IS("slow") ? 1000 : 6); i++) {
        struct io_uring_sqe *request = io_uring_get_sqe(&ring);

        if (IS("slow"))
            io_uring_prep_read(request, fd, block, 200, scattered(i, 1000, 24 * MIB));
        else
            io_uring_prep_read(request, fd, block, 4 * MIB, (off_t)i * 4 * MIB);
        assert(io_uring_submit(&ring) == 1 && io_uring_wait_cqe(&ring, &done) == 0 &&
               done->res > 0);
        io_uring_cqe_seen(&ring, done);
    }
    compute(0.5);
}
