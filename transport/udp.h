/* Sends dumps as datagrams. It never waits, and has a socket only while it sends. It has one user
 * at a time, who may be a signal handler. */
#ifndef IOTREE_TRANSPORT_UDP_H
#define IOTREE_TRANSPORT_UDP_H

#include "base/buffer.h"
#include "config/dumps.h"
#include "transport/address.h"

/* All zeros but for `to` is a new one. */
struct udp_sender {
    union address to;
    uint64_t serial;    /* of the latest dump */
    in_port_t own_port; /* that it left from; 0 for none */
};

/* Gives 0 or an error number. That nobody listens is no error, and neither is a full queue. */
int udp_send(struct udp_sender *sender, enum encoding encoding, const struct buffer *dump);

#endif
