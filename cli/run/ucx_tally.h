/* What each process's UCX has counted, put together from the snapshots that it sent.
 *
 * A snapshot is a dump of the nodes that are in use. One from our probes (io_probes/ucx.c) has a
 * second dump, of the freed nodes. A node's later values replace its earlier ones, and a node that
 * UCX no longer sends keeps its last. A tally has one user at a time. */
#ifndef IOTREE_CLI_RUN_UCX_TALLY_H
#define IOTREE_CLI_RUN_UCX_TALLY_H

#include "base/id_table.h"
#include "stats/tree.h"
#include "transport/datagram.h"

/* All zeros is an empty one. Each tree has a HOST:PID for each process under its root. */
struct ucx_tally {
    struct stats_tree used; /* a node that the latest snapshot lacks is marked as freed */
    struct stats_tree freed;
    struct id_table serials; /* the latest, by process and source */
};

/* `last` is any fragment of the snapshot, and `source` stands for the socket that sent it. False if
 * it can't be read or there is no room for it. */
bool ucx_tally_add(struct ucx_tally *tally, uint64_t source, const struct fragment *last,
                   const char *whole);

/* Gives one tree of all nodes, which belongs to the tally and may have no root. Nothing can be
 * added afterwards. */
struct stats_tree *ucx_tally_close(struct ucx_tally *tally);

void ucx_tally_free(struct ucx_tally *tally);

#endif
