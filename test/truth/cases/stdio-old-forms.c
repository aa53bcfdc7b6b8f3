// putw and getw, and the names that putc and getc had in programs built before glibc 2.28.
// expect: STDIO data STDIO_WRITES 2 STDIO_BYTES_WRITTEN 5 STDIO_READS 2 STDIO_BYTES_READ 5
// size: data 5
#include "truth.h"

int _IO_putc(int byte, FILE *stream);
int _IO_getc(FILE *stream);

int main(void)
{
    FILE *stream = open_stream("data", "w+");

    // A word of all ones reads back as EOF, and is a read all the same.
    CHECK(putw(-1, stream) == 0 && _IO_putc('a', stream) == 'a');
    rewind(stream);
    CHECK(getw(stream) == -1 && !feof(stream) && _IO_getc(stream) == 'a');
    CHECK(getw(stream) == EOF && feof(stream) && fclose(stream) == 0);
}
