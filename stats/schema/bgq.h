/* A job's place on a Blue Gene/Q, which only Darshan's own logs hold. */
#ifndef IOTREE_STATS_SCHEMA_BGQ_H
#define IOTREE_STATS_SCHEMA_BGQ_H

#include "stats/schema/families.h"

/* clang-format off */
#define BGQ_COUNTERS(X) \
    X(BGQ_CSJOBID,      MAIN, NUMBER, MAX,         NONE, "the control system's job id") \
    X(BGQ_NNODES,       MAIN, COUNT,  MAX,         NONE, "compute nodes") \
    X(BGQ_RANKSPERNODE, MAIN, COUNT,  MAX,         NONE, "ranks on each") \
    X(BGQ_DDRPERNODE,   MAIN, NUMBER, MAX,         NONE, "memory of each, in MiB") \
    X(BGQ_INODES,       MAIN, COUNT,  MAX,         NONE, "I/O nodes") \
    X(BGQ_ANODES,       MAIN, COUNT,  MAX,         NONE, "length of the torus in dimension A") \
    X(BGQ_BNODES,       MAIN, COUNT,  MAX,         NONE, "length of the torus in dimension B") \
    X(BGQ_CNODES,       MAIN, COUNT,  MAX,         NONE, "length of the torus in dimension C") \
    X(BGQ_DNODES,       MAIN, COUNT,  MAX,         NONE, "length of the torus in dimension D") \
    X(BGQ_ENODES,       MAIN, COUNT,  MAX,         NONE, "length of the torus in dimension E") \
    X(BGQ_TORUSENABLED, MAIN, NUMBER, MAX,         NONE, "which dimensions wrap around") \
    X(BGQ_F_TIMESTAMP,  MAIN, TIME,   MIN_NONZERO, NONE, "when these were noted")
/* clang-format on */

STATS_DECLARE(bgq_class, BGQ_COUNTERS);

#endif
