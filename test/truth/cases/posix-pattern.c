// Consecutive, strided and backward access. A first access at offset 0 follows nothing.
// also: -D_FILE_OFFSET_BITS=64
// expect: POSIX consecutive POSIX_WRITES 10 POSIX_SEQ_WRITES 9 POSIX_CONSEC_WRITES 9
// expect: POSIX strided POSIX_SEEKS 10 POSIX_SEQ_WRITES 9 POSIX_CONSEC_WRITES 0
// expect: POSIX strided POSIX_STRIDE1_STRIDE 900 POSIX_STRIDE1_COUNT 9
// expect: POSIX backward POSIX_READS 11 POSIX_SEQ_READS 1 POSIX_CONSEC_READS 0
// input: backward 2000
// size: strided 9100
#include "truth.h"

int main(void)
{
    int consecutive = create("consecutive"), strided = create("strided");
    int backward = open("backward", O_RDONLY);
    CHECK(pread(backward, buf, 100, 0) == 100);
    for (int i = 0; i < 10; i++) {
        put(consecutive, 100);
        CHECK(lseek(strided, i * 1000, SEEK_SET) == i * 1000);
        put(strided, 100);
        CHECK(pread(backward, buf, 100, 1900 - i * 100) == 100);
    }
}
