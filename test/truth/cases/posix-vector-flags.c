// To preadv2 and pwritev2 an offset of -1 is the position, and RWF_APPEND overrides any offset.
// also: -D_FILE_OFFSET_BITS=64
// expect: POSIX current POSIX_WRITES 3 POSIX_CONSEC_WRITES 2 POSIX_MAX_BYTE_WRITTEN 299
// expect: POSIX current POSIX_READS 2 POSIX_CONSEC_READS 1 POSIX_MAX_BYTE_READ 249
// expect: POSIX appended POSIX_BYTES_WRITTEN 100 POSIX_MAX_BYTE_WRITTEN 5099 POSIX_MAX_BYTE_READ 9
// expect: POSIX followed POSIX_BYTES_WRITTEN 110 POSIX_MAX_BYTE_WRITTEN 5109
// input: appended 5000
// input: followed 5000
// size: appended 5100
// size: followed 5110
#include "truth.h"
#include <sys/uio.h>

int main(void)
{
    const struct iovec part = {buf, 100};
    int fd = create("current");

    put(fd, 100);
    CHECK(pwritev2(fd, &part, 1, -1, 0) == 100);
    put(fd, 100);
    CHECK(lseek(fd, 50, SEEK_SET) == 50);
    CHECK(preadv2(fd, &part, 1, -1, 0) == 100);
    get(fd, 100);

    fd = create("appended");
    CHECK(pwritev2(fd, &part, 1, 0, RWF_APPEND) == 100);
    get(fd, 10);

    fd = create("followed");
    CHECK(pwritev2(fd, &part, 1, -1, RWF_APPEND) == 100);
    put(fd, 10);
}
