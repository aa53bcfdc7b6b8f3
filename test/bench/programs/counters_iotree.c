/* The workloads of counters.h, on libiotree. */
#include "counters.h"

#include <iotree/iotree.h>

static iotree_class_t *file_class;

static void start_library(void)
{
    static const char *const names[] = {COUNTER_NAMES};
    iotree_counter_t counters[COUNTERS];

    for (int i = 0; i < COUNTERS; i++)
        counters[i] = (iotree_counter_t){names[i], IOTREE_COUNT, IOTREE_SUM, NULL};

    need(iotree_is_enabled(), "IOTREE_STATS_DEST");
    need(iotree_class_register(&file_class, "file", NULL, counters, COUNTERS) == IOTREE_OK,
         "iotree_class_register");
}

static void *make_node(long number)
{
    iotree_node_t *node;

    need(iotree_node_create(&node, file_class, IOTREE_ROOT, "-%ld", number) == IOTREE_OK,
         "iotree_node_create");
    return node;
}

static void free_node(void *node)
{
    need(iotree_node_free(node) == IOTREE_OK, "iotree_node_free");
}

static inline void add(void *node, unsigned counter, uint64_t amount)
{
    iotree_add(node, counter, amount);
}

static void dump(void)
{
    need(iotree_dump() == IOTREE_OK, "iotree_dump");
}

static uint64_t first_total(void)
{
    uint64_t totals[COUNTERS] = {0};

    iotree_aggregate(totals, COUNTERS);
    return totals[0];
}
