/* Reads single nodes and class totals of a spool that may be changing, where a snapshot would cost
 * too much. Nothing in the spool is trusted. A peek has one user at a time, and calls no malloc. */
#ifndef IOTREE_TRANSPORT_PEEK_H
#define IOTREE_TRANSPORT_PEEK_H

#include "stats/view.h"

/* No sound list of lanes, shards or classes is longer. */
enum { PEEK_LONGEST_LIST = 1 << 16 };

struct peek_class {
    struct peek_class *next;
    spool_ref ref;
    struct stats_class *cls; /* with the places that the spool gives */
    uint64_t *row;           /* these three are rows for the user */
    uint64_t *spare;
    uint64_t *kept;
};

/* All zeros is a new one. It serves one spool; freeing `memory` frees it. */
struct peek {
    struct spool_view view;
    struct peek_class *classes; /* oldest first */
    spool_ref newest_class;
    struct arena memory;
};

/* Before each round of reads: learns the classes that are new. False without memory. */
bool peek_refresh(struct peek *peek, const struct spool_view *view);

/* NULL unless the node and its name lie in the spool. */
const struct stats_node *peek_node(const struct peek *peek, spool_ref ref);

/* NULL if it is newer than the last refresh. */
struct peek_class *peek_class_of(const struct peek *peek, const struct stats_node *node);

/* Merges a node's listed counters (with NULL, all) into as many values of `row`. Those with
 * compound rules are left alone. */
void peek_merge(const struct peek *peek, const struct stats_node *node,
                const struct stats_class *cls, const uint32_t *counters, size_t count,
                uint64_t *row);

/* Fills the class's `row` with its totals over all lanes. */
void peek_totals(const struct peek *peek, struct peek_class *known);

#endif
