/* A dump is cut into datagrams, each with a header that says where its fragment belongs. Ours and
 * UCX's differ in their magic and byte order only. docs/formats.md has the layout. */
#ifndef IOTREE_TRANSPORT_DATAGRAM_H
#define IOTREE_TRANSPORT_DATAGRAM_H

#include "base/buffer.h"
#include "config/dumps.h"
#include "transport/address.h"

enum {
    DATAGRAM_HEADER_SIZE = 28,
    LONGEST_DATAGRAM = 1400,
    LONGEST_FRAGMENT = LONGEST_DATAGRAM - DATAGRAM_HEADER_SIZE,
    LONGEST_DATAGRAM_DUMP = 4 << 20,
};

/* `iotree doctor` sends the first as a whole datagram, and a collector sends back the second. The
 * answer is no longer than the greeting, so a forged sender gains nothing by it. */
#define GREETING "IOTREEQ1"
#define GREETING_ANSWER "IOTREEA1"
enum { GREETING_SIZE = sizeof GREETING - 1 };

struct fragment {
    enum encoding encoding; /* binary, or UCX's */
    uint64_t serial;        /* of its dump: never 0, and rising */
    uint32_t total;
    uint32_t offset;
    uint32_t size;
    const char *bytes;
};

enum datagram_fault {
    DATAGRAM_SOUND,
    DATAGRAM_FOREIGN,
    DATAGRAM_CUT,
    DATAGRAM_OVERSIZED,
    DATAGRAM_CORRUPT,
};

/* The fragment borrows the bytes. `size` is the datagram's own, even if that is more than the
 * LONGEST_DATAGRAM bytes that were kept of it. */
enum datagram_fault datagram_read(const char *bytes, size_t size, struct fragment *fragment);

/* All zeros but for `to` is a new one. It has one user at a time, who may be a signal handler. */
struct udp_sender {
    union address to;
    uint64_t serial;    /* of the latest dump */
    in_port_t own_port; /* that it left from; 0 for none */
};

/* It never waits, and has a socket only while it sends. Gives 0 or an error number. That nobody
 * listens is no error, and neither is a full queue. */
int udp_send(struct udp_sender *sender, enum encoding encoding, const struct buffer *dump);

#endif
