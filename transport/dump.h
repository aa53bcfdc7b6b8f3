/* Sends a snapshot of this process's tree to every destination. It has one user at a time. */
#ifndef IOTREE_TRANSPORT_DUMP_H
#define IOTREE_TRANSPORT_DUMP_H

#include "transport/digest.h"
#include "transport/sink.h"

#include <ucs/type/status.h>

/* All zeros is nowhere. */
struct dump_sinks {
    const struct settings *settings;
    struct dump_sink *items;
    size_t count;

    struct digest digest;
    bool outgrew_datagrams; /* so UCX's receivers get digests too */
};

enum dump_occasion {
    DUMP_RUNNING,
    DUMP_LAST,
    DUMP_BEFORE_EXEC, /* a last one for collectors only, whose totals would miss this program */
};

/* For each new spool: opens the sinks, or in a forked child gives it files of its own. */
void dump_sinks_start(struct dump_sinks *sinks, const struct settings *settings);

/* The spool must be ready. UCS_ERR_IO_ERROR if a destination didn't get its dump. */
ucs_status_t dump_send(struct dump_sinks *sinks, enum dump_occasion occasion);

#endif
