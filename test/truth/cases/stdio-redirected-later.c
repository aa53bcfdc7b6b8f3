// A standard stream follows its descriptor when dup2 moves that, as a shell's builtins do.
// expect: STDIO out STDIO_WRITES 2 STDIO_BYTES_WRITTEN 10 STDIO_MAX_BYTE_WRITTEN 9
// expect: STDIO diverted STDIO_WRITES 1 STDIO_BYTES_WRITTEN 7 STDIO_MAX_BYTE_WRITTEN 6
// expect: STDIO errors STDIO_WRITES 1 STDIO_BYTES_WRITTEN 10
// stdout: out
// size: out 10
// size: diverted 7
// size: errors 10
#include "truth.h"

int main(void)
{
    int saved = dup(STDOUT_FILENO);

    CHECK(puts("one") >= 0 && fflush(stdout) == 0);
    CHECK(dup2(create("diverted"), STDOUT_FILENO) == STDOUT_FILENO);
    CHECK(puts("second") >= 0 && fflush(stdout) == 0);
    CHECK(dup2(saved, STDOUT_FILENO) == STDOUT_FILENO);
    CHECK(puts("third") >= 0);

    CHECK(dup2(create("errors"), STDERR_FILENO) == STDERR_FILENO);
    CHECK(fprintf(stderr, "%9d\n", 1) == 10);
}
