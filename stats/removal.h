/* Taking nodes out of the live tree, to be used again. Neither side waits for the other for long:
 * a removal is put off while this process takes a snapshot. One thread removes at a time. */
#ifndef IOTREE_STATS_REMOVAL_H
#define IOTREE_STATS_REMOVAL_H

#include "stats/node.h"

/* Names a node that has no parent, and hangs it under one. Its first word of state is ours. */
void stats_node_attach(struct stats_node *node, struct stats_node *parent, const char *name,
                       size_t length);

/* False while a snapshot is under way. If true, stats_removal_end must follow. */
bool stats_removal_begin(void);
void stats_removal_end(void);

/* Takes out a node that was attached, has no children, and keeps only a main part. Its counts go
 * into `row`, and it is left with zeros. */
void stats_node_remove(struct stats_node *node, const struct stats_class *cls, uint64_t *row);

/* Around a snapshot. Any thread or signal handler may call these. */
void stats_removals_hold(void);
void stats_removals_allow(void);

#endif
