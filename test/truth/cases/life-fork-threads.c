// The main thread forks while other threads are reading; each child writes and exits.
// expect: POSIX busy POSIX_READS >=4
// expect: POSIX children POSIX_WRITES 100 POSIX_BYTES_WRITTEN 1000
// input: busy 1
#include "truth.h"

static _Atomic int stop;

static void *keep_reading(void *unused)
{
    char byte;
    int fd = open("busy", O_RDONLY);
    do
        CHECK(pread(fd, &byte, 1, 0) == 1 && byte == 'x');
    while (!stop);
    return unused;
}

int main(void)
{
    pthread_t thread[4];
    pid_t child[100];
    for (int i = 0; i < 4; i++)
        CHECK(pthread_create(&thread[i], NULL, keep_reading, NULL) == 0);
    for (int i = 0; i < 100; i++) {
        child[i] = fork();
        if (child[i] == 0) {
            write_file("children", 10);
            _exit(0);
        }
    }
    stop = 1;
    for (int i = 0; i < 4; i++)
        CHECK(pthread_join(thread[i], NULL) == 0);
    for (int i = 0; i < 100; i++)
        CHECK(reap(child[i]) == 0);
}
