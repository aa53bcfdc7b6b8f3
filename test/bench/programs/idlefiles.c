/* What a profiler's own threads cost a process with many files.
 *
 *   [PROFILER] idlefiles FOLDER FILES SECONDS
 *
 * Writes 100 bytes to each of FILES files, and then to some of them again for SECONDS. Prints the
 * share of a core that its other threads took meanwhile.
 */
#include "workload.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

enum { WRITES_PER_SECOND = 100 };

static void write_file(const char *folder, long number)
{
    static const char block[100];
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/sample-%07ld.dat", folder, number);

    int fd = open(path, O_WRONLY | O_CREAT, 0600);
    need(fd >= 0 && pwrite(fd, block, sizeof block, 0) == sizeof block && close(fd) == 0, path);
}

static double other_threads_ns(void)
{
    struct timespec all;
    struct timespec own;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &own);
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &all);
    return (double)(all.tv_sec - own.tv_sec) * 1e9 + (double)(all.tv_nsec - own.tv_nsec);
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: idlefiles FOLDER FILES SECONDS\n", stderr);
        return 2;
    }

    long files = atol(argv[2]);

    for (long i = 0; i < files; i++)
        write_file(argv[1], i);

    double start_ns = now_ns();
    double used_ns = other_threads_ns();

    for (long i = 0; i < atol(argv[3]) * WRITES_PER_SECOND; i++) {
        write_file(argv[1], i * 7919 % files);
        usleep(1000000 / WRITES_PER_SECOND);
    }

    printf("%f\n", (other_threads_ns() - used_ns) / (now_ns() - start_ns));
    return EXIT_SUCCESS;
}
