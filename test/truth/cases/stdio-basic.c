// The everyday stream calls: fwrite, fputs, fputc, fprintf, fread, fgets, fgetc, fseek.
// also: -D_FILE_OFFSET_BITS=64
// expect: STDIO data STDIO_OPENS 1 STDIO_FLUSHES 1 STDIO_SEEKS 1
// expect: STDIO data STDIO_WRITES 4 STDIO_BYTES_WRITTEN 1012 STDIO_MAX_BYTE_WRITTEN 1011
// expect: STDIO data STDIO_READS 3 STDIO_BYTES_READ 1007 STDIO_MAX_BYTE_READ 1006
// size: data 1012
#include "truth.h"

int main(void)
{
    FILE *f = fopen("data", "w+");
    CHECK(f && fwrite(buf, 10, 100, f) == 100);
    CHECK(fputs("hello\n", f) >= 0 && fputc('!', f) == '!');
    CHECK(fprintf(f, "%d\n", 1234) == 5);
    CHECK(fflush(f) == 0 && fseek(f, 0, SEEK_SET) == 0);
    CHECK(fread(buf, 100, 10, f) == 10);
    CHECK(fgets(buf, 100, f) && strcmp(buf, "hello\n") == 0);
    CHECK(fgetc(f) == '!' && fclose(f) == 0);
}
