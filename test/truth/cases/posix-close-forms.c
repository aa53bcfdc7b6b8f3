// closefrom, fclose and closedir all free a descriptor's number. CLOSE_RANGE_CLOEXEC doesn't.
// expect: POSIX swept-? FILES 2 POSIX_BYTES_WRITTEN 200 POSIX_BYTES_READ 0
// expect: POSIX streamed POSIX_BYTES_WRITTEN 100 POSIX_BYTES_READ 0
// expect: POSIX folder POSIX_BYTES_READ 0
// expect: POSIX marked POSIX_WRITES 2 POSIX_CONSEC_WRITES 1 POSIX_MAX_BYTE_WRITTEN 199
// input: folder/entry 1
#include "truth.h"
#include <dirent.h>

static void reuse_for_a_pipe(int fd)
{
    int ends[2];

    CHECK(pipe(ends) == 0 && ends[0] == fd);
    put(ends[1], 500);
    get(ends[0], 500);
}

int main(void)
{
    int fd = create("swept-1");
    put(fd, 100);
    put(create("swept-2"), 100);
    closefrom(fd);
    reuse_for_a_pipe(fd);

    fd = create("streamed");
    put(fd, 100);
    CHECK(fclose(fdopen(fd, "w")) == 0);
    reuse_for_a_pipe(fd);

    fd = open("folder", O_RDONLY | O_DIRECTORY);
    DIR *folder = fdopendir(fd);
    CHECK(folder && closedir(folder) == 0);
    reuse_for_a_pipe(fd);

    fd = create("marked");
    put(fd, 100);
    CHECK(close_range(fd, fd, CLOSE_RANGE_CLOEXEC) == 0);
    put(fd, 100);
}
