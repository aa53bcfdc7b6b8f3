/* The list of libraries in LD_PRELOAD. Any thread or signal handler may call these. */
#ifndef IOTREE_CONFIG_PRELOAD_H
#define IOTREE_CONFIG_PRELOAD_H

#include <stdbool.h>
#include <string.h>

/* The loader splits the list at these, and has no way to quote them. */
#define PRELOAD_SEPARATORS " :"

/* The length of the path that `list` starts with. */
static inline size_t preload_length(const char *list)
{
    return strcspn(list, PRELOAD_SEPARATORS);
}

static inline const char *preload_next(const char *list)
{
    list += preload_length(list);
    return list + (*list != '\0');
}

/* Whether the first path leads to a file of this name, in any folder. Two copies of the probes
 * would count every call twice, even if they are of different installations. */
static inline bool preload_starts_with(const char *list, const char *file)
{
    size_t length = preload_length(list);
    const char *slash = memrchr(list, '/', length);
    const char *name = slash ? slash + 1 : list;

    return (size_t)(list + length - name) == strlen(file) && strncmp(name, file, strlen(file)) == 0;
}

#endif
