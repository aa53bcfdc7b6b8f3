// A program looks for functions that only some releases of glibc have, and uses those it finds.
// The probes export them on every release, so each must work and count there.
// cflags: -ldl
// text: numbers "12 34\n"
// input: data 50
// expect: STDIO numbers STDIO_READS 1 STDIO_BYTES_READ 5
// expect: POSIX data POSIX_STATS 1 POSIX_OPENS 1 POSIX_BYTES_READ 50
// expect: POSIX child POSIX_BYTES_WRITTEN 3
#include "truth.h"
#include <dlfcn.h>
#include <spawn.h>
#include <stdint.h>

#define FOUND(type, name, ...) type (*found)(__VA_ARGS__) = dlsym(RTLD_DEFAULT, name)

static void scan(void)
{
    FOUND(int, "__isoc23_fscanf", FILE *, const char *, ...);
    int first;
    int second;

    CHECK((found ? found : fscanf)(open_stream("numbers", "r"), "%d %d", &first, &second) == 2);
    CHECK(first == 12 && second == 34);
}

static void get_status(void)
{
    FOUND(int, "stat", const char *, struct stat *);
    struct stat status;

    CHECK((found ? found("data", &status) : stat("data", &status)) == 0 && status.st_size == 50);
}

static int open_data(void)
{
    FOUND(int, "openat2", int, const char *, const void *, size_t);
    const uint64_t how[3] = {O_RDONLY};
    int fd = found ? found(AT_FDCWD, "data", how, sizeof how) : -1;

    CHECK(fd >= 0 || !found || errno == ENOSYS);
    return fd >= 0 ? fd : open("data", O_RDONLY);
}

// The number goes to a pipe next, whose bytes are no file's.
static void close_from(int fd)
{
    FOUND(void, "closefrom", int);
    int ends[2];

    if (found)
        found(fd);
    else
        close(fd);
    CHECK(pipe(ends) == 0 && ends[0] == fd);
    put(ends[1], 9);
    get(ends[0], 9);
}

// The child's environment is empty, so only a spawn that is followed gets it counted.
static void spawn(void)
{
    FOUND(int, "pidfd_spawn", int *, const char *, void *, void *, char **, char **);
    char *words[] = {"/bin/sh", "-c", "echo hi >child", NULL};
    char *none[] = {NULL};
    int handle;
    int error = found ? found(&handle, words[0], NULL, NULL, words, none) : ENOSYS;

    CHECK((error == ENOSYS ? posix_spawn(&handle, words[0], NULL, NULL, words, none) : error) == 0);
    CHECK(wait(&error) > 0 && error == 0);
}

int main(void)
{
    scan();
    get_status();

    int fd = open_data();

    get(fd, 50);
    close_from(fd);
    spawn();
}
