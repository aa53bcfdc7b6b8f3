/* Which paths are the system's or are excluded, and so count under a prefix and not by their own
 * names. The probes and the observer both go by this. It calls no malloc. */
#ifndef IOTREE_CONFIG_SYSTEM_PATHS_H
#define IOTREE_CONFIG_SYSTEM_PATHS_H

#include "config/settings.h"

/* The first pattern that covers a resolved path, or NULL. */
const char *patterns_first_match(const struct text_list *patterns, const char *path);

/* The system prefix or IOTREE_EXCLUDE pattern that takes a resolved path; NULL if none does. A job
 * that started under a system prefix has its own files there, in `first_directory`. */
const char *system_prefix_of(const char *path, const struct settings *settings,
                             const char *first_directory);

#endif
