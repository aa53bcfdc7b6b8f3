// The four most common sizes and gaps: by count, then by size, with reads and writes together.
// expect: POSIX sizes POSIX_ACCESS1_ACCESS 10 POSIX_ACCESS1_COUNT 5
// expect: POSIX sizes POSIX_ACCESS2_ACCESS 30 POSIX_ACCESS2_COUNT 3
// expect: POSIX sizes POSIX_ACCESS3_ACCESS 20 POSIX_ACCESS3_COUNT 3
// expect: POSIX sizes POSIX_ACCESS4_ACCESS 40 POSIX_ACCESS4_COUNT 2
// expect: POSIX gaps POSIX_STRIDE1_STRIDE 400 POSIX_STRIDE1_COUNT 4
// expect: POSIX gaps POSIX_STRIDE2_STRIDE 300 POSIX_STRIDE2_COUNT 3
// expect: POSIX gaps POSIX_STRIDE3_STRIDE 200 POSIX_STRIDE3_COUNT 2
// expect: POSIX gaps POSIX_STRIDE4_STRIDE 100 POSIX_STRIDE4_COUNT 1
// expect: POSIX gaps POSIX_ACCESS1_COUNT 11 POSIX_ACCESS2_ACCESS 0 POSIX_ACCESS2_COUNT 0
#include "truth.h"

int main(void)
{
    const int sizes[] = {50, 10, 20, 30, 40, 10, 20, 30, 40, 10, 20, 30, 0, 0, 0, 0, 0, 0};
    int fd = create("sizes");

    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        put(fd, sizes[i]);
    for (int i = 0; i < 2; i++)
        CHECK(pread(fd, buf, 10, 0) == 10);

    fd = create("gaps");
    put(fd, 10);
    for (int gap = 1; gap <= 4; gap++) {
        for (int i = 0; i < gap; i++) {
            CHECK(lseek(fd, gap * 100, SEEK_CUR) > 0);
            put(fd, 10);
        }
    }
}
