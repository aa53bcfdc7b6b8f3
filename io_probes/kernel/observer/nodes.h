/* The observer's nodes in its spool (stats/schema/waits.h). Each has one shard, whose cells are
 * written directly, and only by the observer's thread. */
#ifndef IOTREE_IO_PROBES_KERNEL_OBSERVER_NODES_H
#define IOTREE_IO_PROBES_KERNEL_OBSERVER_NODES_H

#include "io_probes/kernel/observer/watched.h"

extern struct stats_kind waited_kind;

/* NULL without a parent, and when there is no room. */
struct stats_node *watch_add_node(struct watch *watch, struct stats_kind *kind,
                                  struct stats_node *parent, const char *name);

/* Those of a node's one shard. NULL without a node, and when there is no room. */
uint64_t *watch_cells_of(struct watch *watch, struct stats_node *node);

/* Adds this round to the `time_bins` of this name under a node, if there is room. They begin
 * at `start_unix_ns`, or with 0 at their first round. */
void watch_place_round(struct watch *watch, struct stats_node *parent, const char *name,
                       uint64_t start_unix_ns);

/* The node of a path, made if need be; NULL when there is no room. */
struct waited_file *watched_file(struct watch *watch, struct watched *process, const char *path);

#endif
