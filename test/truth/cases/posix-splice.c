// splice counts on the side that is a file. With an offset, it leaves the position alone.
// expect: POSIX source POSIX_READS 3 POSIX_BYTES_READ 2000 POSIX_MAX_BYTE_READ 3499
// expect: POSIX source POSIX_CONSEC_READS 0 POSIX_WRITES 0
// expect: POSIX target POSIX_WRITES 3 POSIX_BYTES_WRITTEN 2000 POSIX_MAX_BYTE_WRITTEN 8499
// input: source 5000
// size: target 8500
// only: source target
#include "truth.h"

int main(void)
{
    int source = open("source", O_RDONLY);
    int target = create("target");
    int ends[2];
    off64_t from = 3000;
    off64_t to = 8000;

    CHECK(pipe(ends) == 0);
    CHECK(splice(source, NULL, ends[1], NULL, 1000, 0) == 1000);
    CHECK(splice(ends[0], NULL, target, NULL, 1000, 0) == 1000);
    CHECK(splice(source, &from, ends[1], NULL, 500, 0) == 500 && from == 3500);
    CHECK(splice(ends[0], NULL, target, &to, 500, 0) == 500 && to == 8500);
    get(source, 500);
    put(target, 500);
}
