// A vector call is one operation, as large as its parts. Only readv and writev move the position.
// also: -D_FILE_OFFSET_BITS=64
// expect: POSIX moving POSIX_WRITES 2 POSIX_BYTES_WRITTEN 600 POSIX_MAX_BYTE_WRITTEN 599
// expect: POSIX moving POSIX_READS 2 POSIX_BYTES_READ 600 POSIX_MAX_BYTE_READ 599
// expect: POSIX moving POSIX_CONSEC_WRITES 1 POSIX_CONSEC_READS 1
// expect: POSIX moving POSIX_ACCESS1_ACCESS 300 POSIX_ACCESS1_COUNT 4
// expect: POSIX placed POSIX_WRITES 3 POSIX_BYTES_WRITTEN 610 POSIX_MAX_BYTE_WRITTEN 2299
// expect: POSIX placed POSIX_READS 3 POSIX_BYTES_READ 560 POSIX_MAX_BYTE_READ 2299
// size: placed 2300
#include "truth.h"
#include <sys/uio.h>

int main(void)
{
    const struct iovec parts[] = {{buf, 100}, {buf + 1024, 200}};
    int moving = create("moving");
    int placed = create("placed");

    for (int i = 0; i < 2; i++)
        CHECK(writev(moving, parts, 2) == 300);
    CHECK(lseek(moving, 0, SEEK_SET) == 0);
    for (int i = 0; i < 2; i++)
        CHECK(readv(moving, parts, 2) == 300);

    CHECK(pwritev(placed, parts, 2, 1000) == 300);
    CHECK(pwritev2(placed, parts, 2, 2000, 0) == 300);
    put(placed, 10);
    CHECK(preadv(placed, parts, 2, 1000) == 300);
    CHECK(preadv2(placed, parts, 2, 2050, 0) == 250);
    get(placed, 10);
}
