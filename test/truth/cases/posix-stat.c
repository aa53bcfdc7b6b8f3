// One call each of stat, lstat, fstat, fstatat and statx.
// also: -D_FILE_OFFSET_BITS=64
// expect: POSIX data POSIX_STATS 5 POSIX_OPENS 1
// input: data 1234
#include "truth.h"

int main(void)
{
    struct stat s;
    struct statx x;
    CHECK(stat("data", &s) == 0 && s.st_size == 1234);
    CHECK(lstat("data", &s) == 0 && s.st_size == 1234);
    CHECK(fstat(open("data", O_RDONLY), &s) == 0 && s.st_size == 1234);
    CHECK(fstatat(AT_FDCWD, "data", &s, 0) == 0 && s.st_size == 1234);
    CHECK(statx(AT_FDCWD, "data", 0, STATX_SIZE, &x) == 0 && x.stx_size == 1234);
}
