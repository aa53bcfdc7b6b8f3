/* What a profiler adds to one I/O call, in nanoseconds.
 *
 *   [PROFILER] callcost pread|pwrite|fwrite|fputc|open FOLDER THREADS ROUNDS CALLS
 *
 * Prints "BARE ADDED". Short rounds alternate between libc's own function and the interposed one,
 * and ADDED is the median of their differences, so the machine's drift cancels. With no profiler it
 * is near 0. Each thread has a file of its own, and makes ROUNDS * CALLS interposed calls.
 */
#include "workload.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

enum { MOST_ROUNDS = 1000, MOST_THREADS = 64, BLOCK = 64, BLOCKS = 1024, ITEM = 16 };

/* One side of the comparison. The bare side has a stream that the profiler never sees, or it would
 * take the bytes in that buffer for inlined calls. */
struct side {
    __typeof__(pread) *pread;
    __typeof__(pwrite) *pwrite;
    __typeof__(open) *open;
    __typeof__(close) *close;
    __typeof__(fopen) *fopen;
    __typeof__(fwrite) *fwrite;
    __typeof__(fputc) *fputc;
    __typeof__(rewind) *rewind;
    __typeof__(fclose) *fclose;
    const char *path;
    int fd;
    FILE *stream;
};

static const char *mode;
static const char *folder;
static long rounds;
static long calls;
static pthread_barrier_t gate;
static double bare_ns[MOST_THREADS * MOST_ROUNDS];
static double added_ns[MOST_THREADS * MOST_ROUNDS];

#define FROM(library, name) .name = dlsym(library, #name)

static struct side side_of(void *library, const char *path, int fd)
{
    struct side side = {FROM(library, pread),
                        FROM(library, pwrite),
                        FROM(library, open),
                        FROM(library, close),
                        FROM(library, fopen),
                        FROM(library, fwrite),
                        FROM(library, fputc),
                        FROM(library, rewind),
                        FROM(library, fclose),
                        .path = path,
                        .fd = fd};

    side.stream = side.fopen(path, "r+");
    need(side.stream, path);
    return side;
}

static void make_calls(const struct side *side)
{
    char block[BLOCK] = {0};

    if (strcmp(mode, "pread") == 0) {
        for (long i = 0; i < calls; i++)
            need(side->pread(side->fd, block, BLOCK, i % BLOCKS * BLOCK) == BLOCK, mode);
    } else if (strcmp(mode, "pwrite") == 0) {
        for (long i = 0; i < calls; i++)
            need(side->pwrite(side->fd, block, BLOCK, i % BLOCKS * BLOCK) == BLOCK, mode);
    } else if (strcmp(mode, "fwrite") == 0) {
        for (long i = 0; i < calls; i++)
            need(side->fwrite(block, 1, ITEM, side->stream) == ITEM, mode);
    } else if (strcmp(mode, "fputc") == 0) {
        for (long i = 0; i < calls; i++)
            need(side->fputc('x', side->stream) == 'x', mode);
    } else {
        need(strcmp(mode, "open") == 0, "unknown mode");
        for (long i = 0; i < calls; i++)
            need(side->close(side->open(side->path, O_RDONLY)) == 0, mode);
    }
}

static double time_round(const struct side *side)
{
    side->rewind(side->stream);
    pthread_barrier_wait(&gate);

    double start = now_ns();

    make_calls(side);
    return (now_ns() - start) / (double)calls;
}

static void *work(void *number)
{
    static const char zeros[BLOCK * BLOCKS];
    long thread = (long)number;
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/callcost.%ld", folder, thread);

    int fd = open(path, O_RDWR | O_CREAT | O_TRUNC, 0600);
    need(fd >= 0 && write(fd, zeros, sizeof zeros) == sizeof zeros, path);

    struct side bare = side_of(dlopen("libc.so.6", RTLD_NOW | RTLD_NOLOAD), path, fd);
    struct side interposed = side_of(RTLD_DEFAULT, path, fd);

    for (long slot = thread * rounds; slot < (thread + 1) * rounds; slot++) {
        bare_ns[slot] = time_round(&bare);
        added_ns[slot] = time_round(&interposed) - bare_ns[slot];
    }

    bare.fclose(bare.stream);
    interposed.fclose(interposed.stream);
    close(fd);
    unlink(path);
    return NULL;
}

static int ascending(const void *a, const void *b)
{
    double x = *(const double *)a;
    double y = *(const double *)b;

    return (x > y) - (x < y);
}

static double median(double *values, long count)
{
    qsort(values, (size_t)count, sizeof *values, ascending);
    return values[count / 2];
}

static int usage(void)
{
    fputs("usage: callcost pread|pwrite|fwrite|fputc|open FOLDER THREADS ROUNDS CALLS\n", stderr);
    return 2;
}

int main(int argc, char **argv)
{
    pthread_t others[MOST_THREADS];

    if (argc != 6)
        return usage();

    long threads = atol(argv[3]);

    mode = argv[1];
    folder = argv[2];
    rounds = atol(argv[4]);
    calls = atol(argv[5]);
    if (threads < 1 || threads > MOST_THREADS || rounds < 1 || rounds > MOST_ROUNDS || calls < 1)
        return usage();

    pthread_barrier_init(&gate, NULL, (unsigned)threads);
    for (long thread = 1; thread < threads; thread++)
        need(pthread_create(&others[thread], NULL, work, (void *)thread) == 0, "thread");
    work(0);
    for (long thread = 1; thread < threads; thread++)
        pthread_join(others[thread], NULL);

    printf("%.2f %.2f\n", median(bare_ns, threads * rounds), median(added_ns, threads * rounds));
    return EXIT_SUCCESS;
}
