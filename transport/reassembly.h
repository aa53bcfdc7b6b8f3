/* Joins fragments into dumps, in whatever order they come. It is for receivers, and calls malloc.
 * It has one user at a time. */
#ifndef IOTREE_TRANSPORT_REASSEMBLY_H
#define IOTREE_TRANSPORT_REASSEMBLY_H

#include "transport/datagram.h"

enum { MOST_PIECES = 128 }; /* separate runs of bytes in one unfinished dump */

enum reassembly_result {
    FRAGMENT_KEPT,
    FRAGMENT_COMPLETES,
    FRAGMENT_REPEATED,
    FRAGMENT_CONFLICTS, /* with the others of its dump */
    FRAGMENT_NO_ROOM,
};

struct reassembly_losses {
    uint64_t reordered;  /* fragments */
    uint64_t incomplete; /* dumps that were given up */
};

/* Past `most_bytes`, the oldest dumps are given up. NULL without memory. */
struct reassembly *reassembly_new(size_t most_bytes);
void reassembly_free(struct reassembly *reassembly);

/* `source` stands for the sender's address and port. With FRAGMENT_COMPLETES, `whole` gets the
 * dump's bytes, which last until the next call. */
enum reassembly_result reassembly_add(struct reassembly *reassembly, uint64_t source,
                                      const struct fragment *fragment, uint64_t now_ns,
                                      const char **whole);

/* Gives up, or forgets, the dumps whose first fragment came before this time. */
void reassembly_expire(struct reassembly *reassembly, uint64_t before_ns);

struct reassembly_losses reassembly_losses(const struct reassembly *reassembly);

#endif
