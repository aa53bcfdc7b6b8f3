// Appending can be switched on and off with fcntl, applies to pwrite too, and follows the file's
// end when another descriptor or a truncation moves it.
// also: -D_FILE_OFFSET_BITS=64
// expect: POSIX switched-on POSIX_MAX_BYTE_WRITTEN 5099
// expect: POSIX switched-off POSIX_MAX_BYTE_WRITTEN 99
// expect: POSIX placed POSIX_MAX_BYTE_WRITTEN 5099
// expect: POSIX raced POSIX_BYTES_WRITTEN 300 POSIX_MAX_BYTE_WRITTEN 299
// expect: POSIX extended POSIX_BYTES_WRITTEN 200 POSIX_MAX_BYTE_WRITTEN 9099
// input: switched-on 5000
// input: switched-off 5000
// input: placed 5000
// size: switched-on 5100
// size: switched-off 5000
// size: placed 5100
// size: extended 9100
#include "truth.h"

static int appending(const char *name)
{
    return open(name, O_WRONLY | O_CREAT | O_APPEND, 0644);
}

int main(void)
{
    int fd = create("switched-on");
    CHECK(fcntl(dup(fd), F_SETFL, O_APPEND) == 0);
    put(fd, 100);

    fd = appending("switched-off");
    CHECK(fcntl(fd, F_SETFL, 0) == 0);
    put(fd, 100);

    CHECK(pwrite(appending("placed"), buf, 100, 0) == 100);

    fd = appending("raced");
    put(fd, 100);
    put(appending("raced"), 100);
    put(fd, 100);

    fd = appending("extended");
    put(fd, 100);
    CHECK(ftruncate(fd, 9000) == 0);
    put(fd, 100);
}
