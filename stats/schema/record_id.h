/* The id by which Darshan's logs know a name. */
#ifndef IOTREE_STATS_SCHEMA_RECORD_ID_H
#define IOTREE_STATS_SCHEMA_RECORD_ID_H

#include <stddef.h>
#include <stdint.h>

/* Bob Jenkins's 64-bit lookup8 of the name's bytes, with seed 0. */
uint64_t record_id(const char *name, size_t length);

#endif
