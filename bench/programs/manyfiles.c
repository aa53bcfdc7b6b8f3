/* Memory and shutdown cost as the number of files grows.
 *
 *   [PROFILER] manyfiles FOLDER FILES
 *
 * Opens FILES files in FOLDER, writes 100 bytes to each and closes it. Prints "PEAK_KIB END_NS":
 * its largest resident size, and the monotonic clock when it was done.
 */
#include "workload.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

/* getrusage would give the peak of the program that started this one, if that was larger. */
static long peak_kib(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    long peak = 0;

    need(status, "/proc/self/status");
    while (fgets(line, sizeof line, status))
        sscanf(line, "VmHWM: %ld", &peak);
    fclose(status);
    return peak;
}

int main(int argc, char **argv)
{
    static const char block[100];

    if (argc != 3) {
        fputs("usage: manyfiles FOLDER FILES\n", stderr);
        return 2;
    }

    for (long i = 0, files = atol(argv[2]); i < files; i++) {
        char path[PATH_MAX];

        snprintf(path, sizeof path, "%s/sample-%07ld.dat", argv[1], i);

        int fd = open(path, O_WRONLY | O_CREAT, 0600);
        need(fd >= 0 && pwrite(fd, block, sizeof block, 0) == sizeof block && close(fd) == 0, path);
    }

    printf("%ld %.0f\n", peak_kib(), now_ns());
    return EXIT_SUCCESS;
}
