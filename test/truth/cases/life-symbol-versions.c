// A program that is bound to old versions of symbols gets their old behaviour, and is counted.
// expect: POSIX child POSIX_BYTES_WRITTEN 3
#include "truth.h"
#include <spawn.h>

#ifdef __x86_64__
enum { HAS_OLD_VERSIONS = 1 };
__asm__(".symver old_posix_spawn, posix_spawn@GLIBC_2.2.5");
__asm__(".symver old_realpath, realpath@GLIBC_2.2.5");
#else
enum { HAS_OLD_VERSIONS = 0 };
#endif

__typeof__(posix_spawn) old_posix_spawn;
__typeof__(realpath) old_realpath;

int main(void)
{
    static const char script[] = "echo hi >child\n";
    char *words[] = {"./script", NULL};
    int fd = open(words[0], O_WRONLY | O_CREAT, 0755);
    pid_t child;

    CHECK(write(fd, script, strlen(script)) > 0 && close(fd) == 0);
    CHECK(posix_spawn(&child, words[0], NULL, NULL, words, environ) == ENOEXEC);
    CHECK(realpath(".", NULL));

    // The old posix_spawn hands a file without "#!" to the shell, and the old realpath needs room.
    if (HAS_OLD_VERSIONS) {
        CHECK(old_posix_spawn(&child, words[0], NULL, NULL, words, environ) == 0 && !reap(child));
        CHECK(!old_realpath(".", NULL) && errno == EINVAL);
    } else {
        write_file("child", 3);
    }
}
