/* This process's dumps, one at a time. Any thread may call these while the spool is ready. */
#ifndef IOTREE_RUNTIME_DUMPS_H
#define IOTREE_RUNTIME_DUMPS_H

#include "transport/dumper.h"

/* Others only read its destinations and triggers. */
extern INTERNAL struct dumper own_dumper;

/* For each new spool, before it is published: opens the sinks, or in a forked child gives it files
 * of its own. The settings must last. */
void dumps_start(const struct settings *settings);

/* Who makes the dumps of timers and signals. The spool need not be ready. */
enum dump_maker { DUMPS_NEED_NOBODY, DUMPS_BY_RUN, DUMPS_BY_THREAD };

enum dump_maker dumps_maker(void);

/* For each new spool in a job's folder, once it is published: asks `iotree run` for those dumps, if
 * they are its to make. It adds to the path. */
void dumps_order(struct buffer *spool_path);

/* UCS_ERR_BUSY in a signal handler that interrupted a dump. */
ucs_status_t dumps_make(void);

/* The first tells collectors this program's final counts. The second says that it goes on. */
void dumps_before_exec(void);
void dumps_exec_failed(void);

/* Waits for a dump under way, makes the last if one is due, and allows no more. */
void dumps_finish(bool orderly);

/* For the tracer, which outlives its trees. */
void dumps_free(void);

#endif
