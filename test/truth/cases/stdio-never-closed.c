// Inlined calls count even if their stream is never closed, also those of an exit handler.
// expect: STDIO out STDIO_WRITES 10010 STDIO_BYTES_WRITTEN 10010 STDIO_MAX_BYTE_WRITTEN 10009
// expect: STDIO in STDIO_READS 5000 STDIO_BYTES_READ 5000 STDIO_MAX_BYTE_READ 4999
// input: in 20000
// size: out 10010
#include "truth.h"

static FILE *out;

static void put_inlined(int bytes)
{
    for (int i = 0; i < bytes; i++)
        CHECK(putc_unlocked('a', out) == 'a');
}

static void leave(void)
{
    put_inlined(10);
}

int main(void)
{
    FILE *in = open_stream("in", "r");

    CHECK(atexit(leave) == 0);
    out = open_stream("out", "w");
    put_inlined(10000);
    for (int i = 0; i < 5000; i++)
        CHECK(getc_unlocked(in) == 'x');
}
