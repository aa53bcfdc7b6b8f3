/* Files in a folder, by raw system calls: no probe counts them, and nothing calls malloc. */
#ifndef IOTREE_BASE_LISTING_H
#define IOTREE_BASE_LISTING_H

#include "base/buffer.h"

/* Over a buffer of strings that each end with a NUL. */
#define EACH_STRING(string, list)                                                             \
    for (const char *string = (list)->bytes; string && string < (list)->bytes + (list)->size; \
         string += strlen(string) + 1)

static inline void strings_add(struct buffer *list, const char *string)
{
    buffer_add(list, string, strlen(string) + 1);
}

/* Gives a descriptor, or minus an error number. `at` is as for openat. */
int listing_open(int at, const char *path);
void listing_close(int folder);

/* All zeros has seen nothing yet. */
struct folder_watch {
    uint64_t changed_ns;
    bool is_fresh;
};

/* Whether names may have come or gone since the last call. */
bool folder_has_changed(struct folder_watch *watch, int folder);

/* The rest give 0 or an error number. These add the names in a folder, but for "." and "..". */
int listing_read(int folder, struct buffer *names);
int listing_read_path(const char *path, struct buffer *names);

/* Adds a file's contents. */
int listing_load(int folder, const char *name, struct buffer *contents);

/* Makes or replaces a private file, so that a reader sees all of it or none. */
int listing_store(int folder, const char *name, const struct buffer *contents);

/* Adds to the end of a private file, which is made if need be. */
int listing_append(int folder, const char *name, const struct buffer *contents);

/* Adds a path, with the working directory before it if it is relative. */
void path_add_absolute(struct buffer *out, const char *path);

/* Both follow links, and are false for a path that doesn't exist. */
bool path_is_folder(const char *path);
bool path_is_same_file(const char *a, const char *b);

/* Gives this program's arguments with spaces between them, kept in the empty buffer `line`; or its
 * name, if /proc doesn't tell. */
const char *own_command_line(struct buffer *line);

/* What follows the last slash. */
static inline const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

#endif
