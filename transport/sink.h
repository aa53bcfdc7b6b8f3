/* One destination of a process's dumps. It keeps no descriptor. A sink has one user at a time, who
 * may be a signal handler. */
#ifndef IOTREE_TRANSPORT_SINK_H
#define IOTREE_TRANSPORT_SINK_H

#include "base/buffer.h"
#include "base/file.h"
#include "config/settings.h"
#include "transport/datagram.h"

struct dump_sink {
    const struct destination *destination;
    const struct settings *settings;
    struct buffer directory; /* where the program started */
    struct buffer path;      /* of its file, once this process has chosen it */
    bool is_fresh;           /* that file may still hold an earlier run's dumps */
    bool is_settled;         /* so only `path` is needed to find it */
    bool has_failed;         /* and said so */
    bool has_stood_in;       /* a file has, for its stream */

    int fd;                /* where its stream is open */
    struct file_id stream; /* as the program found it */
    struct udp_sender udp;
};

/* When a program starts. It takes the file's name, unless another process of the job has. */
void sink_open(struct dump_sink *sink, const struct destination *destination,
               const struct settings *settings);

/* In a forked child, which gets a file of its own. */
void sink_forked(struct dump_sink *sink);

/* Chooses its file now, or the one that may stand in for its stream, so that another process can
 * write there too. It makes no file. */
void sink_settle(struct dump_sink *sink);

/* The number that the program knows its stream by; -1 if it is no stream. */
int sink_stream(const struct dump_sink *sink);

/* For a path such as /dev/stderr or /dev/fd/3, the descriptor's number as text; else NULL. */
const char *sink_descriptor_in(const char *path);

/* The first failure gives one line on stderr. */
bool sink_write(struct dump_sink *sink, const struct buffer *dump);

#endif
