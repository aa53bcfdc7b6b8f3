// Byte-at-a-time I/O: putc and getc, then their unlocked forms, which glibc expands inline.
// also: -fno-inline
// expect: STDIO called STDIO_BYTES_WRITTEN 10000 STDIO_BYTES_READ 10000
// expect: STDIO inlined STDIO_BYTES_WRITTEN 10000 STDIO_BYTES_READ 10000
// expect: STDIO called STDIO_WRITES 10000 STDIO_READS 10000
// expect: STDIO inlined STDIO_WRITES 10000 STDIO_READS 10000
// size: called 10000
// size: inlined 10000
#include "truth.h"

int main(void)
{
    FILE *called = fopen("called", "w+"), *inlined = fopen("inlined", "w+");
    for (int i = 0; i < 10000; i++)
        CHECK(putc('a', called) == 'a' && putc_unlocked('b', inlined) == 'b');
    rewind(called);
    rewind(inlined);
    for (int i = 0; i < 10000; i++)
        CHECK(getc(called) == 'a' && getc_unlocked(inlined) == 'b');
    CHECK(fclose(called) == 0 && fclose(inlined) == 0);
}
