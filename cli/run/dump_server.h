/* Makes the dumps that a job's timers and signals ask for, from its spools, so that its programs
 * need no thread of ours. It follows the orders that they leave in the job's folder
 * (transport/dump_order.h), on a thread of its own, since a dump may take long or have to wait. */
#ifndef IOTREE_CLI_RUN_DUMP_SERVER_H
#define IOTREE_CLI_RUN_DUMP_SERVER_H

#include "config/dumps.h"

#include <pthread.h>

/* All zeros but for the first two is a new one. */
struct dump_server {
    const char *folder;
    const struct triggers *triggers; /* those of `run`, which tell how often to look for orders */

    bool was_started;
    bool is_running;
    uint32_t is_told_to_stop; /* a futex */
    pthread_t thread;
};

/* Only the first call starts it, and none after it was stopped. Every signal must be blocked. */
void dump_server_start(struct dump_server *server);

/* Waits a while for a dump under way, and for those that were asked for. */
void dump_server_stop(struct dump_server *server);

#endif
