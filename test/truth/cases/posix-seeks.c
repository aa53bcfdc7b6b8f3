// Every kind of seek counts, also one that only asks, and offsets don't stop at 4 GiB.
// also: -D_FILE_OFFSET_BITS=64
// expect: POSIX data POSIX_SEEKS 3 POSIX_MAX_BYTE_READ 909 POSIX_MAX_BYTE_WRITTEN 1019
// expect: POSIX sparse POSIX_MAX_BYTE_WRITTEN 5000000009 POSIX_STRIDE1_STRIDE 4999999990
// input: data 1000
// size: data 1020
#include "truth.h"

int main(void)
{
    int fd = create("data");

    CHECK(lseek(fd, -100, SEEK_END) == 900);
    get(fd, 10);
    CHECK(lseek(fd, 100, SEEK_CUR) == 1010 && lseek(fd, 0, SEEK_CUR) == 1010);
    CHECK(lseek(fd, -5000, SEEK_CUR) == -1);
    put(fd, 10);

    fd = create("sparse");
    put(fd, 10);
    CHECK(lseek(fd, 5000000000, SEEK_SET) == 5000000000);
    put(fd, 10);
    CHECK(unlink("sparse") == 0);
}
