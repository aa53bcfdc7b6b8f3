/* Writes a page where the user asked for it. Like the logs that it is made from, only its owner can
 * read it. Both functions give the exit status, having said what went wrong. */
#ifndef IOTREE_CLI_PAGE_SAVE_H
#define IOTREE_CLI_PAGE_SAVE_H

#include "base/buffer.h"

/* A file has its name only once it is whole. "-", a pipe and a device are written in place. */
int page_save(const struct buffer *page, const char *path);

/* The same for a name that the user didn't choose, which it prints. */
int page_save_and_tell(const struct buffer *page, const char *path);

#endif
