// Links among directories are resolved, also before "..". A link at the end keeps its own name.
// expect: POSIX real/deep/data POSIX_OPENS 3 POSIX_BYTES_WRITTEN 300
// expect: POSIX real/beside POSIX_OPENS 2 POSIX_BYTES_WRITTEN 400
// expect: POSIX alias POSIX_OPENS 1 POSIX_BYTES_WRITTEN 50
// only: real/deep/data real/beside alias
#include "truth.h"

int main(void)
{
    CHECK(mkdir("real", 0755) == 0 && mkdir("real/deep", 0755) == 0);
    CHECK(symlink("real/deep", "link") == 0 && symlink("real/beside", "alias") == 0);

    write_file("real/deep/data", 100);
    write_file("link/data", 100);
    write_file("link/../beside", 200);
    write_file("alias", 50);

    CHECK(chdir("link") == 0);
    write_file("data", 100);
    write_file("../beside", 200);
}
