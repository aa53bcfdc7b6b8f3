// A child counts its own calls on an inherited stream, and not those that its parent made.
// expect: STDIO data STDIO_OPENS 1
// expect: STDIO data STDIO_WRITES 4 STDIO_BYTES_WRITTEN 312 STDIO_MAX_BYTE_WRITTEN 311
// size: data 312
#include "truth.h"

int main(void)
{
    FILE *stream = open_stream("data", "w");

    CHECK(fwrite(buf, 1, 100, stream) == 100 && putc_unlocked('a', stream) == 'a');
    CHECK(fflush(stream) == 0);

    pid_t child = fork();
    if (child == 0) {
        CHECK(fwrite(buf, 1, 200, stream) == 200);
        exit(0);
    }
    CHECK(reap(child) == 0);
    CHECK(fwrite(buf, 1, 11, stream) == 11 && fclose(stream) == 0);
}
