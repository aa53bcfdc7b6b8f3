/* The classes that the API knows: the probes' first, then the program's in their order. The list
 * only grows, and any thread may read it. */
#ifndef IOTREE_RUNTIME_API_CLASS_H
#define IOTREE_RUNTIME_API_CLASS_H

#include "runtime/api/api.h"
#include "stats/node.h"

/* Names are kept in rooms of 32 bytes, 64 bytes and so on. */
enum { SMALLEST_NAME_ROOM = 32, NAME_ROOMS = 12 };

struct iotree_class {
    struct iotree_class *next;
    struct stats_kind *kind;
    uint64_t summed;      /* as in struct iotree_shard_ */
    uint8_t leading_sums; /* as in the top byte of a handle */

    /* Its run of the aggregate. */
    size_t first_total;
    size_t total_count;
    uint32_t *total_counters;
    iotree_total_t *totals;

    struct handle *spares[NAME_ROOMS]; /* guarded by the naming mutex */
};

/* NULL while statistics are off. */
struct iotree_class *classes_first(void);

bool class_is_registered(const struct iotree_class *cls);

/* A counter as the API shows it. */
iotree_counter_t class_public_counter(const struct stats_counter *counter);

#endif
