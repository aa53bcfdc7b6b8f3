/* Jobs with one cause of slowness each, in the current folder: planted CAUSE.
 *
 * Each repeats its step until it has used a fixed time, so the cause dominates on any machine. */
#include "test/truth/cases/truth.h"

#include <dirent.h>
#include <time.h>

enum { MIB = 1 << 20, BLOCK = 4096, DATA_SIZE = 16 * MIB, LEAST_STEPS = 600 };

static char large[MIB];
static int data;

static const char *numbered(const char *start, int number)
{
    static char name[64];

    snprintf(name, sizeof name, "%s%d", start, number);
    return name;
}

static void list(int step)
{
    DIR *stream = opendir("many");

    (void)step;
    while (readdir(stream))
        continue;
    closedir(stream);
}

static void look_up(int step)
{
    CHECK(access(numbered("absent-", step % 1000), R_OK) < 0);
}

static void ask_size(int step)
{
    struct stat status;

    CHECK(stat(numbered("many/", step % 100), &status) == 0);
}

static void write_small_file(int step)
{
    write_file(numbered("small-", step), 1000);
}

static void reopen(int step)
{
    FILE *log = open_stream("log", "a");

    fprintf(log, "step %d\n", step);
    fclose(log);
}

static void write_and_sync(int step)
{
    (void)step;
    put(data, 100);
    CHECK(fsync(data) == 0);
}

static void write_small(int step)
{
    (void)step;
    put(data, 16);
}

static void read_small(int step)
{
    CHECK(pread(data, buf, 4, (off_t)step * 4 % DATA_SIZE) == 4);
}

static void read_at_random(int step)
{
    CHECK(pread(data, buf, 512, (off_t)(step * 2654435761U >> 20) * BLOCK) == 512);
}

static void reread(int step)
{
    CHECK(pread(data, large, MIB, (off_t)step * MIB % DATA_SIZE) == MIB);
}

static void flush_line(int step)
{
    static FILE *log;

    log = log ? log : open_stream("log", "w");
    fprintf(log, "step %d\n", step);
    fflush(log);
}

static void make_and_remove(int step)
{
    (void)step;
    CHECK(mkdir("scratch", 0755) == 0 && rmdir("scratch") == 0);
}

static void load_from_system(int step)
{
    (void)step;
    CHECK(access("/usr/lib/no-such-module.so", R_OK) < 0);
}

static const struct {
    const char *cause;
    void (*step)(int);
} jobs[] = {
    {"directory-listing", list},
    {"failed-lookups", look_up},
    {"repeated-stats", ask_size},
    {"many-small-files", write_small_file},
    {"reopening", reopen},
    {"frequent-sync", write_and_sync},
    {"small-writes", write_small},
    {"small-reads", read_small},
    {"random-access", read_at_random},
    {"rereading", reread},
    {"small-stdio-calls", flush_line},
    {"metadata-changes", make_and_remove},
    {"start-up", load_from_system},
};

static double seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Large calls, each byte once, and one sync. */
static void behave(int mebibytes)
{
    for (int i = 0; i < mebibytes; i++)
        CHECK(write(data, large, MIB) == MIB);
    CHECK(fsync(data) == 0);
    for (int i = 0; i < mebibytes; i++)
        CHECK(pread(data, large, MIB, (off_t)i * MIB) == MIB);
}

/* The workers wait until all have started: those that take turns are not compared. */
static void share_unevenly(void)
{
    int gate[2];

    CHECK(pipe(gate) == 0);
    for (int worker = 0; worker < 4; worker++) {
        if (fork() == 0) {
            CHECK(close(gate[1]) == 0 && read(gate[0], large, 1) == 0);
            data = create(numbered("part-", worker));
            behave(worker == 3 ? 128 : 1);
            _exit(0);
        }
    }
    close(gate[1]);
    while (wait(NULL) > 0)
        continue;
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    data = create("data");

    if (strcmp(argv[1], "none") == 0)
        behave(64);
    if (strcmp(argv[1], "stragglers") == 0)
        share_unevenly();

    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++) {
        double end = seconds() + 0.3;

        for (int step = 0; strcmp(argv[1], jobs[i].cause) == 0; step++) {
            jobs[i].step(step);
            if (step >= LEAST_STEPS && step % 64 == 0 && seconds() > end)
                break;
        }
    }
    return 0;
}
