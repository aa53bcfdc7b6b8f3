/* Puts a report on disk. */
#ifndef IOTREE_CLI_REPORT_SAVE_H
#define IOTREE_CLI_REPORT_SAVE_H

#include "base/buffer.h"

/* Makes or replaces a file that only its owner can read, and that has its name only once it is
 * whole. "-", a pipe and a device are written in place. Gives 0 or an error number. */
int save_privately(const char *path, const struct buffer *contents);

#endif
