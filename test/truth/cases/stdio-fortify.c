// _FORTIFY_SOURCE turns fprintf, fgets and fread into __fprintf_chk and kin.
// cflags: -D_FORTIFY_SOURCE=2
// expect: STDIO data STDIO_WRITES 100 STDIO_BYTES_WRITTEN 1000
// expect: STDIO data STDIO_READS 2 STDIO_BYTES_READ 110
// size: data 1000
#include "truth.h"

int main(void)
{
    int n = unknown(100);
    FILE *f = fopen("data", "w+");
    for (int i = 0; i < 100; i++)
        CHECK(fprintf(f, "%9d\n", i) == 10);
    rewind(f);
    CHECK(fgets(buf, n, f) && strcmp(buf, "        0\n") == 0);
    CHECK(fread(buf, 1, n, f) == 100 && fclose(f) == 0);
}
