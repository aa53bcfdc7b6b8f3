/* Serves the answers (answers.h) from a thread of its own, so that datagrams never wait for a
 * client. */
#ifndef IOTREE_CLI_COLLECT_HTTP_H
#define IOTREE_CLI_COLLECT_HTTP_H

#include "cli/collect/registry.h"

/* Paths of files, or NULL. The last two come together. */
struct http_secrets {
    const char *token;
    const char *certificate;
    const char *key;
};

/* Takes over a socket that listens. NULL, with a message, if it can't start. */
struct MHD_Daemon *http_start(int fd, struct registry *registry, const struct http_secrets *files);
void http_stop(struct MHD_Daemon *server);

#endif
