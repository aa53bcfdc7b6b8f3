// Bytes are those that a call took: part of an item, or a line with a NUL in it. A call that
// moved nothing, at end of file or on a stream of the wrong direction, is not counted.
// expect: STDIO items STDIO_READS 1 STDIO_BYTES_READ 250 STDIO_MAX_BYTE_READ 249 STDIO_WRITES 0
// expect: STDIO binary STDIO_READS 1 STDIO_BYTES_READ 6 STDIO_WRITES 1
// input: items 250
#include "truth.h"

int main(void)
{
    char *line = NULL;
    size_t room = 0;
    FILE *stream = open_stream("items", "r");

    CHECK(fread(buf, 100, 3, stream) == 2);
    CHECK(fread(buf, 1, 1, stream) == 0 && fgetc(stream) == EOF);
    CHECK(!fgets(buf, 100, stream) && getline(&line, &room, stream) == -1);
    CHECK(fputc('a', stream) == EOF && fwrite(buf, 1, 10, stream) == 0 && errno == EBADF);
    CHECK(fclose(stream) == 0);

    stream = open_stream("binary", "w+");
    CHECK(fwrite("ab\0cd\n", 1, 6, stream) == 6 && fwrite(buf, 1, 0, stream) == 0);
    rewind(stream);
    CHECK(fgets(buf, 100, stream) && buf[5] == '\n' && fclose(stream) == 0);
    free(line);
}
