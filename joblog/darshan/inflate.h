/* Reads a region from a file, a window at a time. It has one user at a time. */
#ifndef IOTREE_JOBLOG_DARSHAN_INFLATE_H
#define IOTREE_JOBLOG_DARSHAN_INFLATE_H

#include "joblog/darshan/header.h"

struct inflater;

/* `fd` is borrowed. Every cursor has the header's byte order. NULL when memory runs out. */
struct inflater *inflater_create(int fd, const struct log_header *header);
void inflater_destroy(struct inflater *inflater);

/* Leaves any region before, and goes to the start of this one. */
void inflater_start(struct inflater *inflater, struct extent extent);

/* A cursor over the bytes that come next, valid until the next call. It has at least `wanted`,
 * unless the region ends or fails before that: then it has what came before the failure. */
struct cursor inflater_peek(struct inflater *inflater, size_t wanted);

/* Moves on past what was read through the cursor of the last peek. */
void inflater_advance(struct inflater *inflater, const struct cursor *read);

/* UCS_OK, UCS_ERR_INVALID_PARAM (corrupt), UCS_ERR_MESSAGE_TRUNCATED (the region ends inside a
 * stream, or the file inside the region), UCS_ERR_EXCEEDS_LIMIT (it inflates as no real one does),
 * UCS_ERR_IO_ERROR or UCS_ERR_NO_MEMORY. */
ucs_status_t inflater_status(const struct inflater *inflater);

/* The CRC-32 of the stored bytes of an extent. A region has to be started after it. */
uint32_t inflater_checksum(struct inflater *inflater, struct extent extent);

#endif
