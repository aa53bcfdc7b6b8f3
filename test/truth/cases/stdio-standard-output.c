// What is printed to a redirected stdout counts under the file's name.
// also: -fno-inline
// also: -fno-inline -D_FORTIFY_SOURCE=2
// expect: STDIO out STDIO_WRITES 7 STDIO_BYTES_WRITTEN 69 STDIO_MAX_BYTE_WRITTEN 68
// expect: POSIX out POSIX_BYTES_WRITTEN 0
// stdout: out
// size: out 69
// only: out
#include "truth.h"

THROUGH_VA_LIST(call_vprintf, void *, char, vprintf(format, list))
THROUGH_VA_LIST(call_vfprintf, FILE *, char, vfprintf(first, format, list))

int main(void)
{
    CHECK(printf("%9d\n", 1) == 10);
    CHECK(call_vprintf(NULL, "%19d\n", 2) == 20);
    CHECK(call_vfprintf(stdout, "%29d\n", 3) == 30);
    CHECK(puts("hello") >= 0);
    CHECK(putchar('a') == 'a');
    CHECK(putchar_unlocked('b') == 'b');
    CHECK(fputc_unlocked('c', stdout) == 'c');
    CHECK(printf("%s", "") == 0);
}
