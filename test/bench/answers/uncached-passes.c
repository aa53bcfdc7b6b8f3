// Four passes over a file that the page cache doesn't keep, so each pays for it.
// cause: rereading
// site: read_all
#include "answers.h"

SITE void read_all(int fd)
{
    posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
    for (off_t at = 0; at < 64L * MIB; at += 4L * MIB)
        assert(pread(fd, block, 4L * MIB, at) == 4L * MIB);
}

int main(int argc, char **argv)
{
    if (IS("setup"))
        return make_file("set", 64), 0;

    int fd = open("set", O_RDONLY);

    for (int pass = 0; pass < (IS("slow") ? 4 : 1); pass++)
        read_all(fd);
    compute(0.5);
}
