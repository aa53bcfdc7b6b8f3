// A byte that is pushed back and read again counts once, even if another is put in its place.
// expect: STDIO same STDIO_READS 20000 STDIO_BYTES_READ 10000 STDIO_MAX_BYTE_READ 9999
// expect: STDIO other STDIO_READS 20000 STDIO_BYTES_READ 10000 STDIO_MAX_BYTE_READ 9999
// expect: STDIO inlined STDIO_READS 20000 STDIO_BYTES_READ 10000 STDIO_MAX_BYTE_READ 9999
// input: same 10000
// input: other 10000
// input: inlined 10000
#include "truth.h"

int main(void)
{
    FILE *same = open_stream("same", "r");
    FILE *other = open_stream("other", "r");
    FILE *inlined = open_stream("inlined", "r");

    for (int i = 0; i < 10000; i++) {
        CHECK(fgetc(same) == 'x' && ungetc('x', same) == 'x');
        CHECK(fgetc(same) == 'x');
        CHECK(fgetc(other) == 'x' && ungetc('y', other) == 'y');
        CHECK(fgetc(other) == 'y');
        CHECK(getc_unlocked(inlined) == 'x' && ungetc('x', inlined) == 'x');
        CHECK(getc_unlocked(inlined) == 'x');
    }
    CHECK(fclose(same) == 0 && fclose(other) == 0 && fclose(inlined) == 0);
}
