/* Noticing io_uring, whose transfers pass through no call that could be counted. Any thread or
 * signal handler may call these; errno is kept. */
#ifndef IOTREE_IO_PROBES_POSIX_URING_H
#define IOTREE_IO_PROBES_POSIX_URING_H

/* Notes a blind spot if the descriptor is a ring; the second tries the lowest ones. */
void uring_look_at(int fd);
void uring_look_around(void);

#endif
