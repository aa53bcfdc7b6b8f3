// The *_unlocked stream functions.
// also: -D_FORTIFY_SOURCE=2
// expect: STDIO data STDIO_FLUSHES 1
// expect: STDIO data STDIO_WRITES 2 STDIO_BYTES_WRITTEN 1006
// expect: STDIO data STDIO_READS 2 STDIO_BYTES_READ 1006
// size: data 1006
#include "truth.h"

int main(void)
{
    FILE *f = fopen("data", "w+");
    CHECK(f && fwrite_unlocked(buf, 1, 1000, f) == 1000);
    CHECK(fputs_unlocked("hello\n", f) >= 0 && fflush_unlocked(f) == 0);
    rewind(f);
    CHECK(fread_unlocked(buf, 1, unknown(1000), f) == 1000);
    CHECK(fgets_unlocked(buf, unknown(100), f) && strcmp(buf, "hello\n") == 0);
    CHECK(fclose(f) == 0);
}
