// fflush(NULL) and fcloseall empty every buffer, and with it the trace of inlined writes.
// expect: STDIO one STDIO_WRITES 30 STDIO_BYTES_WRITTEN 30 STDIO_MAX_BYTE_WRITTEN 29
// expect: STDIO two STDIO_WRITES 30 STDIO_BYTES_WRITTEN 30 STDIO_MAX_BYTE_WRITTEN 29
// size: one 30
// size: two 30
#include "truth.h"

static void put_ten_in_each(FILE *one, FILE *two)
{
    for (int i = 0; i < 10; i++)
        CHECK(putc_unlocked('1', one) == '1' && putc_unlocked('2', two) == '2');
}

int main(void)
{
    FILE *one = open_stream("one", "w");
    FILE *two = open_stream("two", "w");

    put_ten_in_each(one, two);
    CHECK(fflush(NULL) == 0);
    put_ten_in_each(one, two);
    CHECK(fflush_unlocked(NULL) == 0);
    put_ten_in_each(one, two);
    CHECK(fcloseall() == 0);
    _exit(0);
}
