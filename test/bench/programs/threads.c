/* Many threads read one byte at a time from the same files, chosen at random. Prints the processor
 * time of the calls in nanoseconds, and the peak memory in KiB.
 *
 *   threads pread|open FOLDER THREADS FILES CALLS
 *
 * With `pread` the files stay open; with `open` each read has an open and a close of its own, as in
 * a data loader. With 0 CALLS it only makes the files.
 */
#include "workload.h"

#include <pthread.h>
#include <stdint.h>
#include <string.h>

static long files;
static long calls_each;
static int *kept;
static pthread_barrier_t together;

static int open_file(long number, int flags)
{
    char name[32];

    snprintf(name, sizeof name, "sample-%ld", number);

    int fd = open(name, flags, 0600);

    need(fd >= 0, name);
    return fd;
}

static void *work(void *number)
{
    unsigned seed = (unsigned)(uintptr_t)number * 7919 + 1;
    char byte;

    pthread_barrier_wait(&together);
    for (long i = 0; i < calls_each; i++) {
        long file = rand_r(&seed) % files;
        int fd = kept ? kept[file] : open_file(file, O_RDONLY);

        need(pread(fd, &byte, 1, 0) == 1, "pread");
        if (!kept)
            close(fd);
    }
    pthread_barrier_wait(&together);
    return NULL;
}

static void make_files(void)
{
    for (long i = 0; i < files; i++) {
        int fd = open_file(i, O_WRONLY | O_CREAT);

        need(write(fd, "x", 1) == 1 && close(fd) == 0, "write");
    }
}

static void keep_files_open(void)
{
    kept = calloc((size_t)files, sizeof *kept);
    need(kept, "memory");
    for (long i = 0; i < files; i++)
        kept[i] = open_file(i, O_RDONLY);
}

static void run_team(long threads)
{
    pthread_t *team = calloc((size_t)threads, sizeof *team);

    need(team, "memory");
    pthread_barrier_init(&together, NULL, (unsigned)threads);
    for (long i = 0; i < threads; i++)
        need(pthread_create(&team[i], NULL, work, (void *)i) == 0, "pthread_create");
    for (long i = 0; i < threads; i++)
        pthread_join(team[i], NULL);
    free(team);
}

int main(int argc, char **argv)
{
    need(argc == 6, "usage: threads pread|open FOLDER THREADS FILES CALLS");
    need(chdir(argv[2]) == 0, argv[2]);

    long threads = strtol(argv[3], NULL, 10);

    files = strtol(argv[4], NULL, 10);
    need(threads > 0 && files > 0, "threads and files");
    calls_each = strtol(argv[5], NULL, 10) / threads;
    if (calls_each == 0)
        make_files();
    else if (strcmp(argv[1], "pread") == 0)
        keep_files_open();

    clock_t start = clock();

    run_team(threads);
    printf("%.0f %ld\n", (double)(clock() - start) * 1e9 / CLOCKS_PER_SEC, peak_kib());
    return 0;
}
