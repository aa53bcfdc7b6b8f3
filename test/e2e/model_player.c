// Makes the calls that model.py wrote, and checks that each gives what the model said.
// A step is a line: NAME A B C RESULT. Descriptors and streams are named by slot.
#include "../truth/cases/truth.h"

#include <sys/sendfile.h>
#include <sys/uio.h>

enum { SLOTS = 16, MOST_STEPS = 4096, MOST_RACERS = 4 };

struct step {
    char name[16];
    long a, b, c, result;
};

static struct step steps[MOST_STEPS];
static int fds[SLOTS];
static FILE *streams[SLOTS];

static void play(const struct step *step, const struct step *end);

static int is(const struct step *step, const char *name)
{
    return strcmp(step->name, name) == 0;
}

// The next `a` steps.
static void *play_block(void *block)
{
    const struct step *step = block;

    play(step + 1, step + 1 + step->a);
    return NULL;
}

// `b` threads or processes play it at once.
static long play_in_threads(const struct step *step)
{
    pthread_t threads[MOST_RACERS];

    for (long i = 0; i < step->b; i++)
        CHECK(pthread_create(&threads[i], NULL, play_block, (void *)step) == 0);
    for (long i = 0; i < step->b; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    return 0;
}

static long play_in_children(const struct step *step)
{
    pid_t children[MOST_RACERS];
    long failures = 0;

    for (long i = 0; i < step->b; i++) {
        children[i] = step->c ? (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) : fork();
        if (children[i] == 0) {
            play_block((void *)step);
            _exit(0);
        }
    }
    for (long i = 0; i < step->b; i++)
        failures += reap(children[i]);
    return failures;
}

static long call_on_stream(const struct step *step, const char *path)
{
    static const char *const modes[] = {"r+", "w+", "a+"};
    FILE *stream = streams[step->a];

    if (is(step, "fopen"))
        return !(streams[step->a] = fopen(path, modes[step->c]));
    if (is(step, "fclose"))
        return fclose(stream);
    if (is(step, "fflush"))
        return fflush(stream);
    if (is(step, "fseek"))
        return fseek(stream, step->b, (int)step->c) ? -1 : ftell(stream);
    if (is(step, "fwrite"))
        return (long)fwrite(buf, 1, (size_t)step->b, stream);
    if (is(step, "fprintf"))
        return fprintf(stream, "%*s", (int)step->b, "");
    if (is(step, "fputc"))
        return putc_unlocked('x', stream) == 'x';

    CHECK(is(step, "fread"));
    clearerr(stream);
    return (long)fread(buf, 1, (size_t)step->b, stream);
}

static long transfer(const struct step *step, int fd)
{
    size_t size = (size_t)step->b;
    struct iovec halves[] = {{buf, size / 2}, {buf, size - size / 2}};

    if (is(step, "read"))
        return read(fd, buf, size);
    if (is(step, "write"))
        return write(fd, buf, size);
    if (is(step, "readv"))
        return readv(fd, halves, 2);
    if (is(step, "writev"))
        return writev(fd, halves, 2);
    if (is(step, "pread"))
        return pread(fd, buf, size, step->c);
    if (is(step, "pwrite"))
        return pwrite(fd, buf, size, step->c);

    CHECK(is(step, "sendfile"));
    return sendfile(fds[step->c], fd, NULL, size);
}

static long call(const struct step *step)
{
    char path[32];

    if (is(step, "threads"))
        return play_in_threads(step);
    if (is(step, "children"))
        return play_in_children(step);

    int *fd = &fds[step->a];

    snprintf(path, sizeof path, "file%ld", step->b);
    if (step->name[0] == 'f')
        return call_on_stream(step, path);
    if (is(step, "open"))
        return (*fd = open(path, O_RDWR | (int)step->c)) < 0;
    if (is(step, "close"))
        return close(*fd);
    if (is(step, "dup"))
        return (fds[step->b] = step->c ? fcntl(*fd, F_DUPFD, (int)step->c) : dup(*fd)) < 0;
    if (is(step, "dup2"))
        return dup2(*fd, fds[step->b]) < 0;
    if (is(step, "setfl"))
        return fcntl(*fd, F_SETFL, (int)step->b);
    if (is(step, "lseek"))
        return lseek(*fd, step->b, (int)step->c);
    return transfer(step, *fd);
}

static void play(const struct step *step, const struct step *end)
{
    for (; step < end; step++) {
        long result = call(step);

        if (result != step->result) {
            fprintf(stderr, "step %td, %s, gave %ld\n", step - steps, step->name, result);
            _exit(1);
        }
        if (is(step, "threads") || is(step, "children"))
            step += step->a;
    }
}

int main(void)
{
    struct step *end = steps;

    // NOLINTNEXTLINE(cert-err34-c): the model writes them
    while (scanf("%15s %ld %ld %ld %ld", end->name, &end->a, &end->b, &end->c, &end->result) == 5)
        CHECK(++end < steps + MOST_STEPS);
    play(steps, end);
}
