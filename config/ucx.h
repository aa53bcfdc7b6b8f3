/* The variables by which `iotree run --ucx` has UCX send it statistics. */
#ifndef IOTREE_CONFIG_UCX_H
#define IOTREE_CONFIG_UCX_H

#include "config/variables.h"

#include <string.h>

#define UCX_DEST_VARIABLE "UCX_STATS_DEST"

/* What `run` sets that to. The port follows. */
#define UCX_RECEIVER_HOST "127.0.0.1"
#define UCX_RECEIVER_PREFIX "udp:" UCX_RECEIVER_HOST ":"

/* `run` sets this to the same, so that its destination can be told from a user's own. */
#define UCX_RECEIVER_VARIABLE "IOTREE_JOB_UCX"

static inline bool ucx_sends_to_run(void)
{
    const char *receiver = variable_value(UCX_RECEIVER_VARIABLE);

    return *receiver && strcmp(receiver, variable_value(UCX_DEST_VARIABLE)) == 0;
}

#endif
