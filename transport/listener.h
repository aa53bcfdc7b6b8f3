/* The sockets that receivers listen on. */
#ifndef IOTREE_TRANSPORT_LISTENER_H
#define IOTREE_TRANSPORT_LISTENER_H

#include "transport/address.h"

/* Gives a socket that doesn't block, and fills in a port of 0; or -1 with errno set. */
int listener_open(union address *address, int type);

/* How many datagrams the kernel has dropped because the socket's queue was full. */
uint64_t listener_drops(int fd);

#endif
