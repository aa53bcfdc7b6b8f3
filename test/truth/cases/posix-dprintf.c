// dprintf writes to a descriptor, so it is a POSIX write, and moves the position.
// also: -D_FORTIFY_SOURCE=2
// expect: POSIX data POSIX_WRITES 3 POSIX_BYTES_WRITTEN 130 POSIX_MAX_BYTE_WRITTEN 129
// expect: STDIO data FILES 0
// size: data 130
#include "truth.h"

THROUGH_VA_LIST(call_vdprintf, int, char, vdprintf(first, format, list))

int main(void)
{
    int fd = create("data");

    CHECK(dprintf(fd, "%9d\n", 1) == 10);
    CHECK(call_vdprintf(fd, "%19d\n", 2) == 20);
    put(fd, 100);
}
