/* One destination of a process's dumps. It keeps no descriptor. A sink has one user at a time, who
 * may be a signal handler. */
#ifndef IOTREE_TRANSPORT_SINK_H
#define IOTREE_TRANSPORT_SINK_H

#include "base/buffer.h"
#include "config/settings.h"
#include "transport/datagram.h"

/* Which file a descriptor is open on; all zeros if it is closed. */
struct stream_id {
    uint64_t device;
    uint64_t inode;
};

struct dump_sink {
    const struct destination *destination;
    const struct settings *settings;
    struct buffer directory; /* where the program started */
    struct buffer path;      /* of its file, once this process has chosen it */
    bool is_fresh;           /* that file may still hold an earlier run's dumps */
    bool has_failed;         /* and said so */

    struct stream_id streams[2]; /* stdout and stderr, as the program found them */
    struct udp_sender udp;
};

/* When a program starts. It takes the file's name, unless another process of the job has. */
void sink_open(struct dump_sink *sink, const struct destination *destination,
               const struct settings *settings);

/* In a forked child, which gets a file of its own. */
void sink_forked(struct dump_sink *sink);

/* The first failure gives one line on stderr. */
bool sink_write(struct dump_sink *sink, const struct buffer *dump);

#endif
