// A thread that nobody waits for spends longer in small writes than the main one does in its reads.
// cause: random-access
// site: look_up
#include "answers.h"

static void *keep_log(void *unused)
{
    int fd = open("log", O_WRONLY | O_CREAT | O_TRUNC, 0644);

    for (int i = 0; i < 900; i++)
        assert(write(fd, block, 100) > 0);
    return unused;
}

SITE void look_up(int fd)
{
    for (int i = 0; i < 500; i++)
        assert(pread(fd, block, 200, scattered(i, 500, 8L * MIB)) == 200);
}

int main(int argc, char **argv)
{
    pthread_t logger;

    if (IS("setup"))
        return make_file("table", 8), 0;

    int fd = open("table", O_RDONLY);

    pthread_create(&logger, NULL, keep_log, NULL);
    if (IS("slow"))
        look_up(fd);
    else
        assert(read(fd, block, 4L * MIB) > 0 && read(fd, block, 4L * MIB) > 0);
    compute(2.5);
    return pthread_join(logger, NULL);
}
