/* A class with every merge rule, and random rows and trees of it. One test program includes it
 * once. */
#ifndef IOTREE_TEST_STATS_SAMPLE_H
#define IOTREE_TEST_STATS_SAMPLE_H

#include "stats/merge.h"
#include "stats/table.h"
#include "stats/tree.h"
#include "test/unit.h"

#include <string.h>

/* clang-format off */
#define SAMPLE_COUNTERS(X) \
    X(TOTAL,         MAIN,    BYTES,    SUM,                       NONE, "a sum") \
    X(HIGHEST,       MAIN,    BYTES,    MAX,                       NONE, "a maximum") \
    X(EARLIEST,      MAIN,    TIME,     MIN_NONZERO,               NONE, "a minimum") \
    X(SLOWEST,       MAIN,    DURATION, ARG_MAX(SLOWEST_RANK, 2),  NONE, "a maximum with companions") \
    X(SLOWEST_RANK,  MAIN,    NUMBER,   FOLLOWS,                   NONE, "its first") \
    X(SLOWEST_BYTES, MAIN,    BYTES,    FOLLOWS,                   NONE, "its second") \
    X(FASTEST_RANK,  MAIN,    NUMBER,   FOLLOWS,                   NONE, "a companion that comes first") \
    X(FASTEST,       MAIN,    DURATION, ARG_MIN(FASTEST_RANK, 1),  NONE, "its minimum") \
    X(SIZE1,         TOP4,    BYTES,    TOP4(APPROXIMATE),         NONE, "a top-4 table") \
    X(SIZE2,         DERIVED, BYTES,    FOLLOWS,                   NONE, "") \
    X(SIZE3,         DERIVED, BYTES,    FOLLOWS,                   NONE, "") \
    X(SIZE4,         DERIVED, BYTES,    FOLLOWS,                   NONE, "") \
    X(COUNT1,        DERIVED, COUNT,    FOLLOWS,                   NONE, "") \
    X(COUNT2,        DERIVED, COUNT,    FOLLOWS,                   NONE, "") \
    X(COUNT3,        DERIVED, COUNT,    FOLLOWS,                   NONE, "") \
    X(COUNT4,        DERIVED, COUNT,    FOLLOWS,                   NONE, "") \
    X(APPROXIMATE,   DERIVED, NUMBER,   MAX,                       NONE, "whether it lost values")
/* clang-format on */

STATS_DECLARE(sample_class, SAMPLE_COUNTERS);
STATS_DEFINE(sample_class, SAMPLE_COUNTERS, "sample", STATS_NAMED_BY_TEXT, "every rule");

static const struct stats_class folder_class = {.name = "folder", .help = "no counters"};

/* Mostly small values, so that zeros and ties are common; only four sizes, so that none is lost. */
static inline void random_row(uint64_t *row)
{
    struct stats_frequency sizes[4];
    size_t length = 0;

    memset(row, 0, SAMPLE_COUNTERS_COUNT * sizeof *row);
    row[TOTAL] = random_next() >> random_below(64);
    row[HIGHEST] = random_below(4);
    row[EARLIEST] = random_below(4);
    row[SLOWEST] = random_below(3);
    row[SLOWEST_RANK] = row[SLOWEST] ? random_below(3) : 0;
    row[SLOWEST_BYTES] = row[SLOWEST] ? random_below(3) : 0;
    row[FASTEST] = random_below(3);
    row[FASTEST_RANK] = row[FASTEST] ? random_below(3) : 0;

    for (uint64_t size = 1; size <= 4; size++)
        stats_frequency_add(sizes, &length, 4, (struct stats_frequency){size, random_below(3)});
    stats_frequency_top4(sizes, length, &row[SIZE1]);
}

/* Names are few, so that two trees have many paths in common. */
static inline void random_tree(struct stats_tree *tree, unsigned paths)
{
    REQUIRE(stats_tree_add(tree, NULL, &stats_root_class, "host:1"));
    tree->unix_ns = random_next();

    while (paths-- > 0) {
        struct stats_entry *entry = tree->root;

        for (uint64_t depth = 1 + random_below(4); depth > 0; depth--) {
            const char name[] = {(char)('a' + random_below(3)), '\0'};
            const struct stats_class *cls = random_below(4) ? &sample_class : &folder_class;

            entry = stats_tree_find_or_add(tree, entry, cls, name);
            REQUIRE(entry);
        }
        if (entry->cls == &sample_class)
            random_row(entry->values);
    }
}

static inline bool same_entry(const struct stats_entry *a, const struct stats_entry *b)
{
    return strcmp(a->name, b->name) == 0 && stats_class_equal(a->cls, b->cls) &&
           memcmp(a->values, b->values, a->cls->count * sizeof *a->values) == 0;
}

#endif
