/* The kernel's own asynchronous I/O, which programs reach through libaio or syscall(). */
#ifndef IOTREE_IO_PROBES_POSIX_KERNEL_AIO_H
#define IOTREE_IO_PROBES_POSIX_KERNEL_AIO_H

#include <linux/aio_abi.h>

/* io_submit, counted. It gives the system call's result, or minus its error number. */
long kernel_aio_submit(aio_context_t context, long count, struct iocb **requests);

/* Counts what io_getevents returned. */
void kernel_aio_reaped(const struct io_event *events, long count);

#endif
