/* Shell patterns (*, ?, [a-z], [!x], backslash) without fnmatch, which may allocate. */
#ifndef IOTREE_CONFIG_GLOB_H
#define IOTREE_CONFIG_GLOB_H

#include <stdbool.h>

/* Whether the pattern matches all of `text`. A star matches slashes too. */
bool glob_matches(const char *pattern, const char *text);

/* Whether it matches `path` or one of the directories that lead to it. */
bool glob_covers_path(const char *pattern, const char *path);

#endif
