/* Sends this process's tree to every destination, one dump at a time. Any thread may call these
 * while the spool is ready. */
#ifndef IOTREE_RUNTIME_DUMPER_H
#define IOTREE_RUNTIME_DUMPER_H

#include "config/settings.h"

#include <ucs/type/status.h>

/* For each new spool, before it is published: opens the sinks, or in a forked child gives it files
 * of its own. The settings must last. */
void dumper_start(const struct settings *chosen);

/* Whether there is a timer or signal trigger, and somewhere to dump. The spool need not be ready.
 */
bool dumper_needs_thread(void);

/* UCS_ERR_BUSY in a signal handler that interrupted a dump. */
ucs_status_t dumper_dump(void);

/* Whether any destination is of this kind. */
bool dumper_uses(enum sink kind);

/* Whether a signal or another process has asked for a dump since the last one began. */
bool dumper_is_asked(void);

/* Tells collectors this program's final counts. */
void dumper_before_exec(void);

/* Waits for a dump under way, makes the last if one is due, and allows no more. */
void dumper_finish(bool orderly);

#endif
