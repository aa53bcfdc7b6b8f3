/* What a collector serves at each path. Only the server's thread uses this. */
#ifndef IOTREE_CLI_COLLECT_ANSWERS_H
#define IOTREE_CLI_COLLECT_ANSWERS_H

#include "cli/collect/registry.h"

#include <microhttpd.h>

#define METRICS_PATH "/metrics"

struct answer {
    unsigned status;
    const char *refusal; /* the words that go with any status but 200 */
    const char *type;
    struct buffer *body; /* the caller's, which remembers a lack of memory */
};

void answer_request(struct answer *answer, struct registry *registry, struct MHD_Connection *client,
                    const char *path);

#endif
