/* What the tests of the API share. Each program has one tree, so each test has its own classes. */
#ifndef IOTREE_TEST_API_COUNTING_H
#define IOTREE_TEST_API_COUNTING_H

#include "test/child.h"

#include <iotree/iotree.h>
#include <string.h>

enum { HITS, LEVEL, LARGEST, SMALLEST, SPENT, COUNTERS };

static const iotree_counter_t counters[COUNTERS] = {
    {"hits", IOTREE_COUNT, IOTREE_SUM, "look-ups"},  {"level", IOTREE_LEVEL, IOTREE_SUM, NULL},
    {"largest", IOTREE_BYTES, IOTREE_MAX, NULL},     {"smallest", IOTREE_BYTES, IOTREE_MIN, NULL},
    {"spent", IOTREE_NANOSECONDS, IOTREE_SUM, NULL},
};

/* The settings are read as the library is loaded, so the program starts again with this one. */
#define RUN_WITH(variable, value)                                                          \
    __attribute__((constructor)) static void restart(int argc, char **argv)                \
    {                                                                                      \
        const char *found = getenv(variable);                                              \
                                                                                           \
        if (argc > 0 && (!found || strcmp(found, value) != 0))                             \
            EXPECT(setenv(variable, value, 1) == 0 && execv("/proc/self/exe", argv) == 0); \
    }

static inline iotree_class_t *class_named(const char *name)
{
    iotree_class_t *cls;

    EXPECT(iotree_enable() == IOTREE_OK);
    EXPECT(iotree_class_register(&cls, name, NULL, counters, COUNTERS) == IOTREE_OK);
    return cls;
}

static inline iotree_node_t *node_under(iotree_node_t *parent, iotree_class_t *cls,
                                        const char *name)
{
    iotree_node_t *node;

    EXPECT(iotree_node_create(&node, cls, parent, "%s", name) == IOTREE_OK && node);
    return node;
}

/* What a walk finds of one class, in the nodes of one name or, if that is NULL, in all. */
struct census {
    const char *class_name;
    const char *name;
    size_t nodes;
    size_t freed;
    unsigned depth; /* of the last */
    uint64_t sums[COUNTERS];
    uint64_t largest;
};

static inline int census_visit(const iotree_entry_t *entry, void *argument)
{
    struct census *census = argument;

    if (strcmp(entry->class_name, census->class_name) != 0 ||
        (census->name && strcmp(entry->name, census->name) != 0))
        return 0;

    census->nodes++;
    census->freed += entry->freed != 0;
    census->depth = entry->depth;
    for (size_t i = 0; i < COUNTERS; i++)
        census->sums[i] += entry->values[i];
    if (entry->values[LARGEST] > census->largest)
        census->largest = entry->values[LARGEST];
    return 0;
}

static inline struct census census_of(const char *class_name, const char *name)
{
    struct census census = {.class_name = class_name, .name = name};

    EXPECT(iotree_walk(census_visit, &census) == IOTREE_OK);
    return census;
}

/* SIZE_MAX if the aggregate doesn't have it. */
static inline size_t offset_of(const char *class_name, const char *counter)
{
    const iotree_total_t *total;

    for (size_t offset = 0; (total = iotree_aggregate_index(offset)); offset++)
        if (strcmp(total->class_name, class_name) == 0 && strcmp(total->counter.name, counter) == 0)
            return offset;
    return SIZE_MAX;
}

static inline uint64_t total_of(const char *class_name, const char *counter)
{
    enum { MOST_TOTALS = 1024 };
    uint64_t totals[MOST_TOTALS];
    size_t offset = offset_of(class_name, counter);

    EXPECT(offset < MOST_TOTALS && offset < iotree_aggregate(totals, MOST_TOTALS));
    return totals[offset];
}

#endif
