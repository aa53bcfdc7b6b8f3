/* The live tree's nodes, and an index that finds one by class and name without a lock. */
#ifndef IOTREE_STATS_NODE_H
#define IOTREE_STATS_NODE_H

#include "stats/lane.h"

/* A class as this process uses it. Set `cls` and keep it for good; the rest is filled in when its
 * first node is made. */
struct stats_kind {
    const struct stats_class *cls;
    spool_ref ref;
    struct stats_kind *next;
};

/* Starts the tree of a spool that was just opened. The caller holds the lock. */
bool stats_plant_root(const char *name);

static inline struct stats_node *stats_root(void)
{
    return spool_at(spool_header()->root);
}

static inline struct stats_node *stats_parent(const struct stats_node *node)
{
    return node->parent ? spool_at(node->parent) : NULL;
}

enum { STATS_LONGEST_NAME = UINT16_MAX };

/* A node without a name or a parent yet; NULL when there is no room. */
struct stats_node *stats_node_allocate(struct stats_lane *lane, struct stats_kind *kind,
                                       size_t longest_name);

/* A node under `parent`; without one it is in no snapshot. `state` may be NULL for zeros. NULL
 * when there is no room. */
struct stats_node *stats_node_add(struct stats_lane *lane, struct stats_kind *kind,
                                  struct stats_node *parent, const char *name, size_t length,
                                  const uint64_t state[4]);

/* The one child of this class and name, for a parent that has few. NULL when there is no room. */
struct stats_node *stats_node_child(struct stats_lane *lane, struct stats_kind *kind,
                                    struct stats_node *parent, const char *name);

/* A node that stats_node_find_or_add made, or NULL. It may miss one that is being added. */
struct stats_node *stats_node_find(const struct stats_kind *kind, const char *name, size_t length);

/* The one node of this class and name, wherever it hangs. It takes the lock. */
struct stats_node *stats_node_find_or_add(struct stats_lane *lane, struct stats_kind *kind,
                                          struct stats_node *parent, const char *name,
                                          size_t length, const uint64_t state[4]);

#endif
