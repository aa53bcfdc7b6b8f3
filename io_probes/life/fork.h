/* A fork that runs no fork handlers, ours included, so its wrapper must stand in for them. A signal
 * handler may make one in the middle of an update. */
#ifndef IOTREE_IO_PROBES_LIFE_FORK_H
#define IOTREE_IO_PROBES_LIFE_FORK_H

void bare_fork_begin(void);

/* In both processes. It takes the fork's result, and gives that. */
long bare_fork_end(long child);

#endif
