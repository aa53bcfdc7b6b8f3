// Children started with no environment, or a pruned one, are followed and see none of ours.
// expect: POSIX by-* POSIX_BYTES_WRITTEN 1100 FILES 11
#include "truth.h"
#include <elf.h>
#include <spawn.h>

#define THEIR_PRELOAD "LD_PRELOAD=libm.so.6"

enum { MANY = 3000 };

static int be_child(const char *name, int wanted)
{
    int count = 0;

    for (; environ[count]; count++) {
        CHECK(strncmp(environ[count], "IOTREE_", 7) != 0);
        CHECK(strncmp(environ[count], "LD_PRELOAD", 10) != 0 ||
              strcmp(environ[count], THEIR_PRELOAD) == 0);
    }
    CHECK(wanted < 0 || count == wanted);

    // The auxiliary vector can still be found after it.
    const Elf64_auxv_t *pair = (const void *)(environ + count + 1);
    while (wanted >= 0 && pair->a_type != AT_PAGESZ)
        CHECK(pair++->a_type != AT_NULL);

    write_file(name, 100);
    return 0;
}

static void spawn(char *self, char *name, char *count, char **variables)
{
    pid_t child;

    CHECK(posix_spawn(&child, self, NULL, NULL, (char *[]){self, name, count, NULL}, variables) ==
          0);
    CHECK(reap(child) == 0);
}

int main(int argc, char **argv)
{
    static char *many[MANY + 1];
    char *self = argv[0];
    pid_t child;

    if (argc > 2)
        return be_child(argv[1], atoi(argv[2]));
    if (argc > 1)
        return execl(self, self, "by-grandchild", "0", NULL);

    for (int i = 0; i < MANY; i++)
        CHECK(asprintf(&many[i], "V%d=", i) > 0);
    spawn(self, "by-spawn", "0", (char *[]){NULL});
    spawn(self, "by-spawn-with-preload", "2", (char *[]){THEIR_PRELOAD, "A=b", NULL});
    spawn(self, "by-spawn-with-many", "3000", many);
    spawn(self, "again", NULL, (char *[]){NULL});

    if ((child = vfork()) == 0)
        _exit(execve(self, (char *[]){self, "by-vfork", "3000", NULL}, many));
    CHECK(reap(child) == 0);
    if ((child = fork()) == 0)
        _exit((int)syscall(SYS_execve, self, (char *[]){self, "by-syscall", "0", NULL}, NULL));
    CHECK(reap(child) == 0);
    if ((child = fork()) == 0)
        _exit(fexecve(open(self, O_PATH), (char *[]){self, "by-fexecve", "0", NULL},
                      (char *[]){NULL}));
    CHECK(reap(child) == 0);

    CHECK(clearenv() == 0 && setenv("SELF", self, 1) == 0);
    CHECK(system("test $0 = sh && test $# = 0 && \"$SELF\" 'by-sys'\\''tem' -1") == 0);
    CHECK(access("by-sys'tem", F_OK) == 0 && WEXITSTATUS(system("exit 7")) == 7);
    CHECK(pclose(popen("\"$SELF\" by-popen -1", "r")) == 0);

    CHECK(setenv("LD_PRELOAD", "libm.so.6", 1) == 0 && system("\"$SELF\" by-system-too -1") == 0);
    CHECK(clearenv() == 0);
    return execlp(self, self, "by-exec", "0", NULL);
}
