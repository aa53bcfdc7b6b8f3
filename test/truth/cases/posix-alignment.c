// A call is unaligned by any of its buffers, or by where it starts; its length doesn't matter.
// expect: POSIX memory POSIX_MEM_ALIGNMENT 8 POSIX_MEM_NOT_ALIGNED 3 POSIX_FILE_NOT_ALIGNED 0
// expect: POSIX file POSIX_FILE_ALIGNMENT >=512 POSIX_FILE_NOT_ALIGNED 3 POSIX_MEM_NOT_ALIGNED 0
#include "truth.h"
#include <sys/uio.h>

// A multiple of any file system's block size.
enum { ALIGNED = 64 << 20 };

int main(void)
{
    int fd = create("memory");

    CHECK(pwrite(fd, buf + 8, 33, 0) == 33);
    CHECK(pwrite(fd, buf + 4, 32, 0) == 32);
    CHECK(pread(fd, buf + 1, 32, 0) == 32);
    CHECK(pwritev(fd, (struct iovec[]){{buf, 3}, {buf + 16, 3}}, 2, 0) == 6);
    CHECK(pwritev(fd, (struct iovec[]){{buf, 8}, {buf + 17, 8}, {buf + 33, 8}}, 3, 0) == 24);

    fd = create("file");
    put(fd, 33);
    put(fd, 33);
    CHECK(pwrite(fd, buf, 33, ALIGNED) == 33);
    CHECK(pwrite(fd, buf, 4096, ALIGNED + 8) == 4096);
    CHECK(pread(fd, buf, 4096, 1) == 4096);
}
