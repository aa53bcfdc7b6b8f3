// Called and inlined I/O count the same with no buffer, a line buffer, and small or large ones.
// expect: STDIO none STDIO_WRITES 3001 STDIO_BYTES_WRITTEN 57000
// expect: STDIO none STDIO_READS 3001 STDIO_BYTES_READ 57000
// expect: STDIO line STDIO_WRITES 3001 STDIO_BYTES_WRITTEN 57000
// expect: STDIO line STDIO_READS 3001 STDIO_BYTES_READ 57000
// expect: STDIO tiny STDIO_WRITES 3001 STDIO_BYTES_WRITTEN 57000
// expect: STDIO tiny STDIO_READS 3001 STDIO_BYTES_READ 57000
// expect: STDIO huge STDIO_WRITES 3001 STDIO_BYTES_WRITTEN 57000
// expect: STDIO huge STDIO_READS 3001 STDIO_BYTES_READ 57000
// expect: STDIO * STDIO_MAX_BYTE_WRITTEN 56999 STDIO_MAX_BYTE_READ 56999
// size: line 57000
#include "truth.h"

static void exercise(const char *name, int mode, char *buffer, size_t size)
{
    FILE *stream = open_stream(name, "w+");

    CHECK(setvbuf(stream, buffer, mode, size) == 0);
    for (int i = 0; i < 1000; i++) {
        CHECK(putc_unlocked('a', stream) == 'a');
        CHECK(fputs("b\ncde", stream) >= 0);
        CHECK(putc_unlocked('\n', stream) == '\n');
    }
    CHECK(fwrite(buf, 1, 50000, stream) == 50000);

    rewind(stream);
    for (int i = 0; i < 1000; i++) {
        CHECK(getc_unlocked(stream) == 'a');
        CHECK(fread(buf, 1, 5, stream) == 5);
        CHECK(getc_unlocked(stream) == '\n');
    }
    CHECK(fread(buf, 1, 60000, stream) == 50000 && fclose(stream) == 0);
}

int main(void)
{
    static char buffer[1 << 20];

    exercise("none", _IONBF, NULL, 0);
    exercise("line", _IOLBF, NULL, 0);
    exercise("tiny", _IOFBF, buffer, 16);
    exercise("huge", _IOFBF, buffer, sizeof buffer);
}
