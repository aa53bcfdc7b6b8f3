// "Nothing yet" is not "byte 0": a first access follows nothing, and byte 0 can be followed.
// expect: POSIX at-one POSIX_WRITES 1 POSIX_CONSEC_WRITES 0 POSIX_SEQ_WRITES 0
// expect: POSIX at-one POSIX_READS 1 POSIX_CONSEC_READS 0 POSIX_SEQ_READS 0 POSIX_STRIDE1_COUNT 0
// expect: POSIX after-zero POSIX_CONSEC_WRITES 1 POSIX_SEQ_WRITES 1
// expect: POSIX gap POSIX_CONSEC_WRITES 0 POSIX_SEQ_WRITES 1
// expect: POSIX gap POSIX_STRIDE1_STRIDE 100 POSIX_STRIDE1_COUNT 1
// expect: POSIX reopened POSIX_WRITES 2 POSIX_CONSEC_WRITES 0 POSIX_SEQ_WRITES 0
#include "truth.h"

int main(void)
{
    int fd = create("at-one");
    CHECK(pwrite(fd, buf, 10, 1) == 10 && pread(fd, buf, 10, 1) == 10);

    fd = create("after-zero");
    put(fd, 1);
    put(fd, 1);

    fd = create("gap");
    put(fd, 1);
    CHECK(pwrite(fd, buf, 1, 101) == 1);

    write_file("reopened", 100);
    CHECK(pwrite(create("reopened"), buf, 100, 100) == 100);
}
