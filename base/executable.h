/* Tells whether a program will load a preloaded library of ours. These write nothing but their
 * stack, so a child of vfork may call them. */
#ifndef IOTREE_BASE_EXECUTABLE_H
#define IOTREE_BASE_EXECUTABLE_H

#include <stdbool.h>
#include <stddef.h>

#define OBSTACLE_OTHER_LIBC "built for another C library"

struct executable {
    bool exists;          /* and may be executed */
    bool rejects_preload; /* its loader would print an error, or give up */
    const char *obstacle; /* a constant: why it won't load the library; NULL if it will */
};

/* Whether a text, which may be NULL, names an obstacle that `iotree run --syscalls` overcomes. */
bool obstacle_yields_to_tracer(const char *text);

/* `at` and `path` are as for execveat; an empty path means `at` itself. */
struct executable executable_inspect(int at, const char *path);

/* The first that execvp would run; `folders` is PATH's value, or "" for the default. */
struct executable executable_search(const char *folders, const char *name);

/* Puts the loader that an open ELF file names into `path`: "" if it names none, as a library. */
void executable_read_loader(int fd, char *path, size_t size);

#endif
