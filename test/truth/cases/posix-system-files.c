// Files under system prefixes stay out of Darshan's modules. /dev/shm and /var/tmp are ordinary.
// expect: POSIX /*/shm/truth-?????? POSIX_BYTES_WRITTEN 100
// expect: POSIX /var/tmp/truth-?????? POSIX_BYTES_WRITTEN 200
// only: /*/shm/truth-?????? /var/tmp/truth-??????
#include "truth.h"

static void write_temporary(char *template, ssize_t bytes)
{
    int fd = mkstemp(template);

    CHECK(fd >= 0 && unlink(template) == 0);
    put(fd, bytes);
}

int main(void)
{
    get(open("/etc/passwd", O_RDONLY), 10);
    get(open("/usr/bin/env", O_RDONLY), 10);
    get(open("/proc/self/status", O_RDONLY), 10);
    CHECK(fgetc(open_stream("/etc/group", "r")) != EOF);

    write_temporary((char[]){"/dev/shm/truth-XXXXXX"}, 100);
    write_temporary((char[]){"/var/tmp/truth-XXXXXX"}, 200);
}
