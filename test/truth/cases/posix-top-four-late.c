// A size or gap that dominates is found even if it first appears after many others.
// expect: POSIX sizes POSIX_ACCESS1_ACCESS 5000 POSIX_ACCESS1_COUNT 50
// expect: POSIX gaps POSIX_STRIDE1_STRIDE 5000 POSIX_STRIDE1_COUNT 50
#include "truth.h"

int main(void)
{
    int sizes = create("sizes");
    int gaps = create("gaps");

    for (int i = 1; i <= 150; i++) {
        int value = i <= 100 ? i : 5000;

        put(sizes, value);
        CHECK(lseek(gaps, value, SEEK_CUR) > 0);
        put(gaps, 1);
    }
}
