// A process writes, then replaces itself with exec; the first program never exits.
// expect: POSIX before POSIX_BYTES_WRITTEN 100
// expect: POSIX after POSIX_BYTES_WRITTEN 200
#include "truth.h"

int main(int argc, char **argv)
{
    if (argc > 1) {
        write_file("after", 200);
        return 0;
    }

    write_file("before", 100);
    CHECK(execl(argv[0], argv[0], "again", NULL) == 0);
}
