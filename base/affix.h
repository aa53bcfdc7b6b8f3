/* The starts and ends of texts, paths and commands. */
#ifndef IOTREE_BASE_AFFIX_H
#define IOTREE_BASE_AFFIX_H

#include <stdbool.h>
#include <string.h>

static inline bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static inline bool ends_with(const char *text, const char *end)
{
    size_t length = strlen(text);

    return length >= strlen(end) && strcmp(text + length - strlen(end), end) == 0;
}

/* Whether `path` is `directory` or lies below it. */
static inline bool path_is_within(const char *path, const char *directory)
{
    size_t length = strlen(directory);

    return strncmp(path, directory, length) == 0 && (path[length] == '/' || !path[length]);
}

/* The same for a mount point, which may be the root. */
static inline bool path_is_under_mount(const char *path, const char *point)
{
    return strcmp(point, "/") == 0 || path_is_within(path, point);
}

/* Where the base name of a command's first word begins. */
static inline const char *command_program(const char *command)
{
    const char *slash = memrchr(command, '/', strcspn(command, " "));

    return slash ? slash + 1 : command;
}

#endif
