/* Finds the addresses of a job's collectors once, since its processes never ask a name server. */
#ifndef IOTREE_CLI_RUN_RESOLVE_H
#define IOTREE_CLI_RUN_RESOLVE_H

#include "config/settings.h"

/* Puts numbers in place of the names that are answered within half a second in all. */
void resolve_collectors(struct settings *settings);

#endif
