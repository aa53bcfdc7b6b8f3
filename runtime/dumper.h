/* This process's dumps, one at a time. Any thread may call these while the spool is ready. */
#ifndef IOTREE_RUNTIME_DUMPER_H
#define IOTREE_RUNTIME_DUMPER_H

#include "config/dumps.h"

#include <ucs/type/status.h>

/* For each new spool, before it is published. */
void dumper_start(void);

/* UCS_ERR_BUSY in a signal handler that interrupted a dump. */
ucs_status_t dumper_dump(void);

/* Whether any destination is of this kind. */
bool dumper_uses(enum sink kind);

/* Whether a signal or another process has asked for a dump since the last one began. */
bool dumper_is_asked(void);

/* Tells collectors this program's final counts. The spool need not be ready. */
void dumper_before_exec(void);

/* Waits for a dump under way, makes the last if one is due, and allows no more. */
void dumper_finish(bool orderly);

#endif
