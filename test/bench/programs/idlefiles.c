/* What a profiler costs, in its own threads and its own process, for a program with many files.
 *
 *   [PROFILER] idlefiles FOLDER FILES SECONDS
 *
 * Writes 100 bytes to each of FILES files, and then to some of them again for SECONDS. Prints the
 * share of a core that its other threads and its parent took meanwhile.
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

static double profilers_ns(void)
{
    struct timespec all;
    struct timespec own;
    struct timespec parent;
    clockid_t of_parent;

    need(clock_getcpuclockid(getppid(), &of_parent) == 0, "the parent's clock");
    clock_gettime(of_parent, &parent);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &own);
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &all);
    return (double)(parent.tv_sec + all.tv_sec - own.tv_sec) * 1e9 +
           (double)(parent.tv_nsec + all.tv_nsec - own.tv_nsec);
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
    double used_ns = profilers_ns();

    for (long i = 0; i < atol(argv[3]) * WRITES_PER_SECOND; i++) {
        write_file(argv[1], i * 7919 % files);
        usleep(1000000 / WRITES_PER_SECOND);
    }

    printf("%f\n", (profilers_ns() - used_ns) / (now_ns() - start_ns));
    return EXIT_SUCCESS;
}
