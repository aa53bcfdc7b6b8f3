// What is scanned from a redirected stdin counts under the file's name: only what the calls took.
// also: -fno-inline
// expect: STDIO in STDIO_READS 6 STDIO_BYTES_READ 13 STDIO_MAX_BYTE_READ 12
// expect: POSIX in POSIX_BYTES_READ 0
// text: in '12 345 ab\ncd\nnever read\n'
// stdin: in
// only: in
#include "truth.h"

THROUGH_VA_LIST(call_vscanf, void *, char, vscanf(format, list))

int main(void)
{
    int number;

    CHECK(scanf("%d", &number) == 1 && number == 12);
    CHECK(call_vscanf(NULL, "%d ", &number) == 1 && number == 345);
    CHECK(getchar() == 'a');
    CHECK(getchar_unlocked() == 'b');
    CHECK(fgetc_unlocked(stdin) == '\n');
    CHECK(fgets(buf, 100, stdin) && strcmp(buf, "cd\n") == 0);
}
