/* The files that tools have asked to keep out of the aggregate. Any thread may call these. */
#ifndef IOTREE_RUNTIME_UNSUMMED_H
#define IOTREE_RUNTIME_UNSUMMED_H

#include <stdbool.h>

/* The pattern is copied; false without memory. The runtime must have started. */
bool unsummed_add(const char *pattern);

bool unsummed_covers(const char *path);

#endif
