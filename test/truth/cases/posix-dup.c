// Copies made by dup, dup2, dup3 and fcntl share one file and one position.
// The log format counts each copy in POSIX_OPENS as well as in POSIX_DUPS.
// also: -D_FILE_OFFSET_BITS=64
// expect: POSIX data POSIX_OPENS 6 POSIX_DUPS 5
// expect: POSIX data POSIX_WRITES 5 POSIX_BYTES_WRITTEN 500 POSIX_MAX_BYTE_WRITTEN 499
// size: data 500
#include "truth.h"

int main(void)
{
    int fd = create("data");
    int copy[] = {dup(fd), dup2(fd, 50), dup3(fd, 51, O_CLOEXEC), fcntl(fd, F_DUPFD, 60),
                  fcntl(fd, F_DUPFD_CLOEXEC, 70)};
    CHECK(copy[1] == 50 && copy[2] == 51 && copy[3] == 60 && copy[4] == 70);
    CHECK(close(fd) == 0);
    for (int i = 0; i < 5; i++) {
        put(copy[i], 100);
        CHECK(close(copy[i]) == 0);
    }
}
