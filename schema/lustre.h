/* One component of a file's Lustre layout, in Darshan's order. */
#ifndef IOTREE_SCHEMA_LUSTRE_H
#define IOTREE_SCHEMA_LUSTRE_H

#include "schema/families.h"

/* clang-format off */
#define LUSTRE_COMP_COUNTERS(X) \
    X(LUSTRE_COMP_STRIPE_SIZE,    MAIN, BYTES,  MAX, "size of a stripe") \
    X(LUSTRE_COMP_STRIPE_COUNT,   MAIN, COUNT,  MAX, "targets that the stripes go round") \
    X(LUSTRE_COMP_STRIPE_PATTERN, MAIN, NUMBER, MAX, "how they are laid out") \
    X(LUSTRE_COMP_FLAGS,          MAIN, NUMBER, MAX, "the component's state") \
    X(LUSTRE_COMP_EXT_START,      MAIN, NUMBER, MAX, "the offset at which it starts") \
    X(LUSTRE_COMP_EXT_END,        MAIN, NUMBER, MAX, "where it ends; -1 is the end of the file") \
    X(LUSTRE_COMP_MIRROR_ID,      MAIN, NUMBER, MAX, "the mirror that it belongs to")
/* clang-format on */

STATS_DECLARE(lustre_comp_class, LUSTRE_COMP_COUNTERS);

#endif
