// Children started by posix_spawn and system, neither of which runs fork handlers.
// expect: POSIX spawned POSIX_BYTES_WRITTEN 300
// expect: POSIX by-system POSIX_BYTES_WRITTEN 300
// expect: POSIX parent POSIX_BYTES_WRITTEN 200
#include "truth.h"
#include <spawn.h>

int main(int argc, char **argv)
{
    if (argc > 1) {
        write_file(argv[1], 300);
        return 0;
    }

    pid_t child;
    int fd = create("parent");
    put(fd, 100);
    CHECK(posix_spawn(&child, argv[0], NULL, NULL, (char *[]){argv[0], "spawned", NULL}, environ) ==
          0);
    CHECK(reap(child) == 0);
    CHECK(setenv("SELF", argv[0], 1) == 0 && system("\"$SELF\" by-system") == 0);
    put(fd, 100);
}
