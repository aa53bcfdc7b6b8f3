/* One destination of a process's dumps. It keeps no descriptor. A sink has one user at a time, who
 * may be a signal handler. */
#ifndef IOTREE_TRANSPORT_SINK_H
#define IOTREE_TRANSPORT_SINK_H

#include "bytes/buffer.h"
#include "config/settings.h"

struct dump_sink {
    const struct destination *destination;
    const struct settings *settings;
    struct buffer directory; /* where the program started */
    struct buffer path;      /* of its file, once this process has chosen it */
    bool is_fresh;           /* the next write empties that file first */
    bool has_failed;         /* and said so */
    uint64_t stream[2];      /* the device and inode of its stream, as the program found it */
};

/* When a program starts. It takes the file's name, unless another process of the job has. */
void sink_open(struct dump_sink *sink, const struct destination *destination,
               const struct settings *settings);

/* In a forked child, which gets a file of its own. */
void sink_forked(struct dump_sink *sink);

/* The first failure gives one line on stderr. */
bool sink_write(struct dump_sink *sink, const struct buffer *dump);

#endif
