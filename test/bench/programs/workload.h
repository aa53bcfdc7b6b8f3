/* What the benchmarks' programs share. */
#ifndef IOTREE_BENCH_WORKLOAD_H
#define IOTREE_BENCH_WORKLOAD_H

#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static inline void need(bool ok, const char *what)
{
    if (!ok) {
        perror(what);
        exit(EXIT_FAILURE);
    }
}

static inline double now_ns(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

/* getrusage would give the peak of the program that started this one, if that was larger. */
static inline long peak_kib(void)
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

/* Opens each, writes 100 bytes at the rank's own offset, and closes it. */
static inline void write_many_files(const char *folder, long files, int rank)
{
    static const char block[100];

    for (long i = 0; i < files; i++) {
        char path[PATH_MAX];

        snprintf(path, sizeof path, "%s/sample-%07ld.dat", folder, i);

        int fd = open(path, O_WRONLY | O_CREAT, 0600);
        off_t offset = rank * (off_t)sizeof block;

        need(fd >= 0 && pwrite(fd, block, sizeof block, offset) == sizeof block, path);
        need(close(fd) == 0, path);
    }
}

#endif
