/* Asynchronous requests, from their submission until the program learns how they ended.
 * A request is known by its address. Any thread or signal handler may call these, without a lock.
 */
#ifndef IOTREE_IO_PROBES_CALLS_PENDING_H
#define IOTREE_IO_PROBES_CALLS_PENDING_H

#include "io_probes/calls/count.h"

enum request_kind {
    REQUEST_READ = IO_READ,
    REQUEST_WRITE = IO_WRITE,
    REQUEST_FSYNC,
    REQUEST_FDSYNC
};

/* Before it is submitted, since another thread may see it end before the submission returns. */
void pending_add(const void *request, int fd, enum request_kind kind, const void *buffer,
                 off_t offset);

/* Counts it, unless `result` is negative or that was done already. The second is for a request
 * whose bytes the kernel leaves out of its own count. */
void pending_finish(const void *request, ssize_t result);
void pending_finish_unbooked(const void *request, ssize_t result);

/* At exit: counts the requests whose end nobody asked for as missed. */
void pending_abandon_all(void);

#endif
