/* Decodes the value of `lustre.lov`, the attribute that holds a file's layout. It makes no system
 * call but for memory. */
#ifndef IOTREE_IO_PROBES_LUSTRE_LOV_H
#define IOTREE_IO_PROBES_LUSTRE_LOV_H

#include "stats/schema/lustre.h"

/* The kernel gives no longer attribute. */
enum { LOV_LARGEST = 64 << 10 };

/* Appends a struct lustre_component for each component that has storage, and its targets as
 * int64_t. False if the value is damaged or of an unknown kind; the buffers then mean nothing. */
bool lov_decode(const void *value, size_t size, struct buffer *components, struct buffer *targets);

#endif
