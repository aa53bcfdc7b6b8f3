// open, openat and creat each count once, and keep the permissions that were asked for.
// also: -D_FILE_OFFSET_BITS=64
// expect: POSIX opened POSIX_OPENS 2 POSIX_MODE 384 POSIX_BYTES_WRITTEN 100
// expect: POSIX opened-at POSIX_OPENS 1 POSIX_MODE 416 POSIX_BYTES_WRITTEN 200
// expect: POSIX created POSIX_OPENS 1 POSIX_MODE 448 POSIX_BYTES_WRITTEN 300
// only: opened opened-at created
#include "truth.h"

static void use(int fd, mode_t mode, ssize_t bytes)
{
    struct stat status;

    CHECK(fstat(fd, &status) == 0 && (status.st_mode & 0777) == mode);
    put(fd, bytes);
    CHECK(close(fd) == 0);
}

int main(void)
{
    umask(0);
    use(open("opened", O_WRONLY | O_CREAT, 0600), 0600, 100);
    use(openat(AT_FDCWD, "opened-at", O_WRONLY | O_CREAT, 0640), 0640, 200);
    use(creat("created", 0700), 0700, 300);

    CHECK(open("opened", O_RDONLY) >= 0);
    CHECK(open("missing", O_RDONLY) == -1);
}
