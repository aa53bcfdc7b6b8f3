/* Usage: crowd threads|processes COUNT SECONDS
 *
 * Keeps that many threads or processes, each of which reads a file ten times a second. It prints
 * the share of a core that its parent, `iotree run`, used meanwhile. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The first second goes to finding the crowd, and each member outlasts the measurement. */
enum { SETTLING_SECONDS = 1, STEPS_A_SECOND = 10, STACK_SIZE = 1 << 17 };

static long seconds;

static void *work(void *unused)
{
    int fd = open("/proc/self/exe", O_RDONLY);
    char bytes[512];

    for (long step = 0; step < (seconds + SETTLING_SECONDS + 1) * STEPS_A_SECOND; step++) {
        if (pread(fd, bytes, sizeof bytes, 0) != sizeof bytes)
            abort();
        usleep(1000000 / STEPS_A_SECOND);
    }
    return unused;
}

static double now(clockid_t clock)
{
    struct timespec time = {0};

    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void add_member(int is_thread, const pthread_attr_t *attributes)
{
    pthread_t thread;

    if (is_thread && pthread_create(&thread, attributes, work, NULL) != 0)
        abort();
    if (!is_thread && fork() == 0)
        _exit(work(NULL) != NULL);
}

int main(int argc, char **argv)
{
    pthread_attr_t attributes;
    clockid_t parent = 0;

    if (argc != 4 || clock_getcpuclockid(getppid(), &parent) != 0)
        return 2;

    seconds = strtol(argv[3], NULL, 10);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    for (long left = strtol(argv[2], NULL, 10); left > 1; left--)
        add_member(strcmp(argv[1], "threads") == 0, &attributes);
    sleep(SETTLING_SECONDS);

    double start = now(CLOCK_MONOTONIC);
    double used = now(parent);

    sleep((unsigned)seconds);
    printf("%f\n", (now(parent) - used) / (now(CLOCK_MONOTONIC) - start));
    while (wait(NULL) > 0)
        continue;
}
