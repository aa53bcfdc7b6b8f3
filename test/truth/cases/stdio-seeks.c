// Every way to move a stream is a seek. Asking where it is, or failing to move it, is not.
// also: -D_FILE_OFFSET_BITS=64
// expect: STDIO data STDIO_SEEKS 5 STDIO_BYTES_READ 40 STDIO_MAX_BYTE_READ 19909
// expect: STDIO data STDIO_BYTES_WRITTEN 10 STDIO_MAX_BYTE_WRITTEN 129
// expect: STDIO sparse STDIO_MAX_BYTE_WRITTEN 5000000000
// input: data 20000
#include "truth.h"

int main(void)
{
    FILE *stream = open_stream("data", "r+");
    fpos_t mark;

    CHECK(fread(buf, 1, 10, stream) == 10);
    CHECK(fseek(stream, 100, SEEK_CUR) == 0 && fread(buf, 1, 10, stream) == 10);
    CHECK(fgetpos(stream, &mark) == 0 && ftell(stream) == 120 && ftello(stream) == 120);
    CHECK(fseeko(stream, -100, SEEK_END) == 0 && fread(buf, 1, 10, stream) == 10);
    CHECK(fseek(stream, -1, SEEK_SET) == -1);
    CHECK(fsetpos(stream, &mark) == 0 && fwrite(buf, 1, 10, stream) == 10);
    CHECK(fseek(stream, 5, SEEK_SET) == 0 && fread(buf, 1, 10, stream) == 10);
    rewind(stream);
    CHECK(fclose(stream) == 0);

    stream = open_stream("sparse", "w");
    CHECK(fseeko(stream, 5000000000, SEEK_SET) == 0 && fputc('a', stream) == 'a');
    CHECK(fclose(stream) == 0 && unlink("sparse") == 0);
}
