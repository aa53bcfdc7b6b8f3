// _FORTIFY_SOURCE turns open, openat, read and pread into __open_2, __read_chk and kin.
// cflags: -D_FORTIFY_SOURCE=2
// also: -D_FILE_OFFSET_BITS=64
// expect: POSIX data POSIX_OPENS 2 POSIX_READS 2 POSIX_BYTES_READ 200
// input: data 1000
#include "truth.h"

int main(void)
{
    int flags = unknown(O_RDONLY);
    size_t n = unknown(100);
    CHECK(read(open("data", flags), buf, n) == 100 && buf[99] == 'x');
    CHECK(pread(openat(AT_FDCWD, "data", flags), buf, n, 500) == 100);
}
