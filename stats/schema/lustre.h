/* One component of a file's Lustre layout, in Darshan's order. It is a child of the file's entry,
 * named NUMBER:POOL:TARGET,TARGET... with numbers from 1. */
#ifndef IOTREE_STATS_SCHEMA_LUSTRE_H
#define IOTREE_STATS_SCHEMA_LUSTRE_H

#include "base/buffer.h"
#include "stats/schema/families.h"

/* clang-format off */
#define LUSTRE_COMP_COUNTERS(X) \
    X(LUSTRE_COMP_STRIPE_SIZE,    MAIN, BYTES,  MAX, NONE, "size of a stripe") \
    X(LUSTRE_COMP_STRIPE_COUNT,   MAIN, COUNT,  MAX, NONE, "targets that the stripes go round") \
    X(LUSTRE_COMP_STRIPE_PATTERN, MAIN, NUMBER, MAX, NONE, "how they are laid out") \
    X(LUSTRE_COMP_FLAGS,          MAIN, NUMBER, MAX, NONE, "the component's state") \
    X(LUSTRE_COMP_EXT_START,      MAIN, NUMBER, MAX, NONE, "the offset at which it starts") \
    X(LUSTRE_COMP_EXT_END,        MAIN, NUMBER, MAX, NONE, "where it ends; -1 is the end of the file") \
    X(LUSTRE_COMP_MIRROR_ID,      MAIN, NUMBER, MAX, NONE, "the mirror that it belongs to")
/* clang-format on */

STATS_DECLARE(lustre_comp_class, LUSTRE_COMP_COUNTERS);

/* Values of LUSTRE_COMP_STRIPE_PATTERN. */
enum {
    LUSTRE_PATTERN_RAID0 = 0,
    LUSTRE_PATTERN_MDT = 2,
    LUSTRE_PATTERN_OVERSTRIPED = 4,
    LUSTRE_PATTERN_FOREIGN = 8,
};

enum { LUSTRE_POOL_ROOM = 16 };

/* As a log stores it. */
struct lustre_component {
    int64_t counters[LUSTRE_COMP_COUNTERS_COUNT];
    char pool[LUSTRE_POOL_ROOM]; /* may lack its NUL */
};

/* Makes `name` that of a component, whose STRIPE_COUNT targets are given. */
void lustre_name_component(struct buffer *name, uint64_t number,
                           const struct lustre_component *component, const int64_t *targets);

#endif
