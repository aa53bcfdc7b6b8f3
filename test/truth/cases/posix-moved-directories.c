// A path means what it means now: after its link is repointed, or its directory is renamed.
// expect: POSIX one/data POSIX_BYTES_WRITTEN 100
// expect: POSIX two/data POSIX_BYTES_WRITTEN 200
// expect: POSIX moved/data POSIX_BYTES_WRITTEN 300
#include "truth.h"

int main(void)
{
    CHECK(mkdir("one", 0755) == 0 && mkdir("two", 0755) == 0);
    CHECK(symlink("one", "current") == 0);
    write_file("current/data", 100);

    CHECK(unlink("current") == 0 && symlink("two", "current") == 0);
    write_file("current/data", 200);

    CHECK(chdir("two") == 0 && rename("../two", "../moved") == 0);
    write_file("data", 300);
}
