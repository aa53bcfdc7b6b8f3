/* Reads a region of zlib streams from a file, a window at a time. It has one user at a time. */
#ifndef IOTREE_JOBLOG_INFLATE_H
#define IOTREE_JOBLOG_INFLATE_H

#include "joblog/header.h"

struct inflater;

/* `fd` is borrowed; `swapped` goes into every cursor. NULL when memory runs out. */
struct inflater *inflater_create(int fd, bool swapped);
void inflater_destroy(struct inflater *inflater);

/* Leaves any region before, and goes to the start of this one. */
void inflater_start(struct inflater *inflater, struct extent extent);

/* A cursor over the bytes that come next, valid until the next call. It has at least `wanted`,
 * unless the region ends or fails before that. */
struct cursor inflater_peek(struct inflater *inflater, size_t wanted);

/* Moves on past what was read through the cursor of the last peek. */
void inflater_advance(struct inflater *inflater, const struct cursor *read);

/* UCS_OK, UCS_ERR_INVALID_PARAM (corrupt), UCS_ERR_MESSAGE_TRUNCATED (the region ends inside a
 * stream), UCS_ERR_IO_ERROR or UCS_ERR_NO_MEMORY. */
ucs_status_t inflater_status(const struct inflater *inflater);

/* The CRC-32 of the stored bytes of an extent. It leaves any region, and can fail as they do. */
uint32_t inflater_checksum(struct inflater *inflater, struct extent extent);

#endif
