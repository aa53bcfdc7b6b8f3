// Streams on memory, callbacks, pipes and devices have no record, even where a file's stream was.
// expect: STDIO data STDIO_WRITES 1 STDIO_BYTES_WRITTEN 6 STDIO_READS 0
// only: data
#include "truth.h"

static ssize_t discard(void *cookie, const char *bytes, size_t size)
{
    CHECK(!cookie && bytes);
    return (ssize_t)size;
}

static void write_and_close(FILE *stream)
{
    CHECK(stream && fputs("hello\n", stream) >= 0 && fclose(stream) == 0);
}

int main(void)
{
    char *text;
    size_t size;

    write_and_close(fopen("data", "w"));
    write_and_close(fopen("/dev/null", "w"));
    write_and_close(fmemopen(buf, 100, "w"));
    write_and_close(fopencookie(NULL, "w", (cookie_io_functions_t){.write = discard}));
    write_and_close(open_memstream(&text, &size));
    CHECK(size == 6 && strcmp(text, "hello\n") == 0);

    CHECK(mkfifo("fifo", 0600) == 0);
    write_and_close(fopen("fifo", "r+"));

    FILE *command = popen("echo hello", "r");
    CHECK(command && fgets(buf, 100, command) && strcmp(buf, "hello\n") == 0);
    CHECK(pclose(command) == 0 && getchar() == EOF);
}
