// io_uring fetches the next row while the program works on the last one, so nothing waits.
// cause: none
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
    for (int i = 0; i < 500; i++) {
        struct io_uring_sqe *request = io_uring_get_sqe(&ring);

        io_uring_prep_read(request, fd, block, 200, IS("slow") ? scattered(i, 500, 24L * MIB) : 0);
        assert(io_uring_submit(&ring) == 1);
        compute(0.005);
        assert(io_uring_wait_cqe(&ring, &done) == 0 && done->res > 0);
        io_uring_cqe_seen(&ring, done);
    }
}
