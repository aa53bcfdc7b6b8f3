/* A ring that the program makes, maps and enters by calls of its own, as libuv and Rust's io-uring
 * do. Any thread or signal handler may call these; errno is kept. */
#ifndef IOTREE_IO_PROBES_RING_RAW_H
#define IOTREE_IO_PROBES_RING_RAW_H

#include "io_probes/ring/ring.h"

/* After an io_uring_setup, and after an mmap of a descriptor that is no file's, which succeeded. */
void ring_after_setup(int fd, const struct ring_parameters *parameters);
void ring_after_map(int fd, const char *address, long offset);

/* The calls before give the ring, which is not held, or NULL. After an io_uring_enter it goes to
 * ring_after_call. */
struct ring *ring_before_enter(int fd, unsigned count, unsigned flags);
struct ring *ring_before_register(int fd, unsigned operation);
void ring_after_register(struct ring *ring, unsigned operation, const void *argument,
                         unsigned count, long result);

#endif
