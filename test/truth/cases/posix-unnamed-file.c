// O_TMPFILE passes its mode on, and the file's bytes are counted under its directory's path.
// also: -D_FILE_OFFSET_BITS=64
// expect: POSIX scratch* POSIX_OPENS 2 POSIX_BYTES_WRITTEN 300 POSIX_MAX_BYTE_WRITTEN 199
#include "truth.h"

static void use(int fd, ssize_t bytes)
{
    struct stat status;

    CHECK(fstat(fd, &status) == 0 && (status.st_mode & 0777) == 0640);
    put(fd, bytes);
}

int main(void)
{
    umask(0);
    CHECK(mkdir("scratch", 0700) == 0);
    use(open("scratch", O_TMPFILE | O_RDWR, 0640), 100);
    use(openat(AT_FDCWD, "scratch", O_TMPFILE | O_RDWR, 0640), 200);
}
