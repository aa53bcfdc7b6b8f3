// An inherited descriptor starts where the last program left it, and appends if it did there.
// expect: POSIX in POSIX_READS 2 POSIX_BYTES_READ 300 POSIX_MAX_BYTE_READ 299
// expect: POSIX log POSIX_WRITES 1 POSIX_MAX_BYTE_WRITTEN 5099
// expect: POSIX gone* POSIX_BYTES_WRITTEN 70
// input: in 1000
// input: log 5000
// stdin: in
#include "truth.h"

int main(int argc, char **argv)
{
    if (argc > 1) {
        get(STDIN_FILENO, 200);
        put(20, 100);
        put(21, 70);
        return 0;
    }

    get(STDIN_FILENO, 100);
    CHECK(dup2(open("log", O_WRONLY | O_APPEND), 20) == 20);
    CHECK(dup2(create("gone"), 21) == 21 && unlink("gone") == 0);
    CHECK(execl(argv[0], argv[0], "again", NULL) == 0);
}
