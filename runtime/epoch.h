/* Epochs: stretches of a program that get logs of their own. Any thread may call these while the
 * spool is ready, but no signal handler. They involve no other process. A forked child goes on
 * counting in its parent's epoch, whose start and end stay the parent's. */
#ifndef IOTREE_RUNTIME_EPOCH_H
#define IOTREE_RUNTIME_EPOCH_H

#include <ucs/type/status.h>

/* Ends the one that is open, if any. UCS_ERR_NO_MEMORY past the memory limit, and
 * UCS_ERR_INVALID_PARAM once the counts are sealed. */
ucs_status_t epoch_begin(const char *name);

/* UCS_ERR_INVALID_PARAM if none is open. */
ucs_status_t epoch_end(void);

/* Ends the one that is open, and makes all further counts late ones. */
void epoch_seal(void);

#endif
