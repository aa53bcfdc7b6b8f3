// fdopen starts at the descriptor's position, and fileno opens the file at the POSIX layer.
// expect: STDIO adopted STDIO_OPENS 1 STDIO_FDOPENS 1
// expect: STDIO adopted STDIO_BYTES_WRITTEN 50 STDIO_MAX_BYTE_WRITTEN 149
// expect: POSIX adopted POSIX_OPENS 1 POSIX_BYTES_WRITTEN 100
// expect: STDIO lent STDIO_OPENS 1 STDIO_FDOPENS 0 STDIO_BYTES_WRITTEN 30
// expect: POSIX lent POSIX_OPENS 2 POSIX_FILENOS 2 POSIX_FSYNCS 1
// expect: POSIX lent POSIX_BYTES_WRITTEN 20 POSIX_MAX_BYTE_WRITTEN 49
// size: adopted 150
// size: lent 50
#include "truth.h"

int main(void)
{
    int fd = create("adopted");
    put(fd, 100);

    FILE *stream = fdopen(fd, "w");
    CHECK(stream && fwrite(buf, 1, 50, stream) == 50 && fclose(stream) == 0);

    stream = open_stream("lent", "w");
    CHECK(fwrite(buf, 1, 30, stream) == 30 && fflush(stream) == 0);
    put(fileno(stream), 20);
    CHECK(fsync(fileno_unlocked(stream)) == 0 && fclose(stream) == 0);
}
