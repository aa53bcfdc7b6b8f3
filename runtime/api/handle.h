/* What stands behind an iotree_node_t. A forked child keeps the handles but not the spool, so a
 * handle remembers enough to make its node again.
 *
 * The program's pointer is a number: a handle's place in the table, above it a serial that tells a
 * freed node from the next one in that place, and on top a byte for <iotree/updates.h>.
 */
#ifndef IOTREE_RUNTIME_API_HANDLE_H
#define IOTREE_RUNTIME_API_HANDLE_H

#include "runtime/api/class.h"

/* Of a thread's table in <iotree/updates.h>. No handle's place falls on its first slot. */
enum { SHARD_TABLE_SLOTS = UINT16_MAX + 1 };

struct handle {
    iotree_node_t *given; /* the program's pointer; NULL once it is freed */
    uint32_t place;
    uint32_t serial;
    struct iotree_class *cls;

    struct stats_node *node; /* in the spool of this generation */
    uint64_t generation;

    /* The rest is guarded by the naming mutex. */
    struct handle *parent; /* NULL under the root */
    struct handle *next;   /* among spares, heaps of one parent, or those waiting to be merged */
    struct handle *heaps;  /* the children that freed children were merged into, one a class */
    uint32_t holds;        /* one until it is freed, and one for each child that has any */
    bool is_kept;          /* it is freed, and counts towards the limit */
    uint8_t depth;
    uint8_t room;
    uint16_t length;
    char name[];
};

/* NULL unless it is a node that hasn't been freed. Any thread or signal handler may call it. */
struct handle *handle_of(const iotree_node_t *node);

/* Its node in this process's spool, made if need be; NULL when there is no room. Any holder of a
 * lane may call it. */
struct stats_node *handle_node(struct stats_lane *lane, struct handle *handle);

#endif
