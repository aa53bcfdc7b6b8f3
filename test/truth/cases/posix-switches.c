// A change between reading and writing counts, also across a close. Reads have bins of their own.
// expect: POSIX data POSIX_RW_SWITCHES 4
// expect: POSIX data POSIX_SIZE_READ_0_100 2 POSIX_SIZE_READ_1K_10K 1 POSIX_SIZE_READ_10K_100K 0
// expect: POSIX data POSIX_SIZE_WRITE_1K_10K 2 POSIX_SIZE_WRITE_0_100 2
#include "truth.h"

int main(void)
{
    int fd = create("data");

    put(fd, 2000);
    put(fd, 2000);
    CHECK(pread(fd, buf, 50000, 0) == 4000);
    CHECK(read(fd, buf, 50000) == 0);
    put(fd, 1);
    CHECK(close(fd) == 0);

    fd = create("data");
    get(fd, 100);
    put(fd, 1);
}
