/* What the kernel's asynchronous requests count as. The pointers are the program's own. Any thread
 * or signal handler may call these; errno is kept. */
#ifndef IOTREE_IO_PROBES_CALLS_KERNEL_AIO_H
#define IOTREE_IO_PROBES_CALLS_KERNEL_AIO_H

#include <linux/aio_abi.h>

/* Around an io_submit. The first gives how many requests it has noted. */
long kernel_aio_before_submit(struct iocb *const *requests, long count);
void kernel_aio_after_submit(struct iocb *const *requests, long noted, long accepted);

/* After an io_getevents that gave `count`. */
void kernel_aio_reaped(const struct io_event *events, long count);

#endif
