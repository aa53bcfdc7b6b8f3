/* Serves /metrics and /tree from a thread of its own, so that datagrams never wait for a client. */
#ifndef IOTREE_CLI_COLLECT_HTTP_H
#define IOTREE_CLI_COLLECT_HTTP_H

#include "cli/collect/registry.h"

/* Takes over a socket that listens. NULL if it can't start. */
struct MHD_Daemon *http_start(int fd, struct registry *registry);
void http_stop(struct MHD_Daemon *server);

#endif
