/* When a process began, which tells it from others that had its pid. It stays the same across exec.
 * Any thread or signal handler may ask. */
#ifndef IOTREE_BASE_BIRTH_H
#define IOTREE_BASE_BIRTH_H

#include <stdbool.h>
#include <stdint.h>

/* From a file /proc/PID/stat: clock ticks since boot, counted from 1. 0 if the file can't be read,
 * or the process has ended. */
uint64_t birth_read(const char *path);

/* Whether that process is stopped; true also if it can't be told. */
bool birth_is_stopped(const char *path);

#endif
