/* The variables that this process hands on. For start-up, before there are threads; no malloc. */
#ifndef IOTREE_IO_PROBES_LIFE_ENVIRONMENT_H
#define IOTREE_IO_PROBES_LIFE_ENVIRONMENT_H

#include "base/buffer.h"

void environment_set(const char *name, const char *value);

/* Adds this program's arguments, each with a NUL. */
void environment_add_arguments(struct buffer *arguments);

/* In Open MPI's launcher, which forwards only the variables that it is told to: adds ours. A rank
 * without them would leave the others waiting in our collectives. */
void environment_reach_remote_ranks(void);

#endif
