// freopen moves a stream, and its descriptor, to another file or mode.
// also: -D_FILE_OFFSET_BITS=64
// expect: STDIO first STDIO_OPENS 1 STDIO_BYTES_WRITTEN 101
// expect: STDIO second STDIO_OPENS 2 STDIO_BYTES_WRITTEN 200 STDIO_MAX_BYTE_WRITTEN 199
// expect: STDIO second STDIO_BYTES_READ 50 STDIO_MAX_BYTE_READ 49
// expect: STDIO out STDIO_OPENS 1 STDIO_BYTES_WRITTEN 6
// expect: POSIX out POSIX_BYTES_WRITTEN 10 POSIX_MAX_BYTE_WRITTEN 15
// size: first 101
// size: out 16
// only: first second out
#include "truth.h"

int main(void)
{
    FILE *stream = open_stream("first", "w");

    CHECK(fwrite(buf, 1, 100, stream) == 100 && putc_unlocked('a', stream) == 'a');
    CHECK(freopen("second", "w", stream) == stream && fwrite(buf, 1, 200, stream) == 200);
    CHECK(freopen(NULL, "r", stream) == stream && fread(buf, 1, 50, stream) == 50);
    CHECK(freopen("missing/file", "r", stream) == NULL && errno == ENOENT);

    CHECK(freopen("out", "w", stdout) == stdout && puts("hello") >= 0 && fflush(stdout) == 0);
    put(STDOUT_FILENO, 10);
}
