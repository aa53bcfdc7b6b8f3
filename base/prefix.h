/* Where this installation is, for a program that lies in its bin/. */
#ifndef IOTREE_BASE_PREFIX_H
#define IOTREE_BASE_PREFIX_H

#include "base/buffer.h"

/* Adds the folder that holds bin/ and lib/. Unlike the loader's $ORIGIN, it needs no /proc. False,
 * with errno set, if the program can't be found. */
bool prefix_add(struct buffer *path);

#endif
