/* The counters of an MDHIM key-value store, which only Darshan's own logs hold. */
#ifndef IOTREE_STATS_SCHEMA_MDHIM_H
#define IOTREE_STATS_SCHEMA_MDHIM_H

#include "stats/schema/families.h"

/* clang-format off */
#define MDHIM_COUNTERS(X) \
    X(MDHIM_PUTS,               MAIN, COUNT,    SUM,         WRITE_CALLS, "puts") \
    X(MDHIM_GETS,               MAIN, COUNT,    SUM,         READ_CALLS,  "gets") \
    X(MDHIM_PUT_MAX_SIZE,       MAIN, BYTES,    MAX,         NONE,        "the largest put") \
    X(MDHIM_GET_MAX_SIZE,       MAIN, BYTES,    MAX,         NONE,        "the largest get") \
    X(MDHIM_SERVERS,            MAIN, COUNT,    MAX,         NONE,        "servers; MDHIM_SERVER_n counts the calls to each") \
    X(MDHIM_F_PUT_TIMESTAMP,    MAIN, TIME,     MIN_NONZERO, NONE,        "when the first put began") \
    X(MDHIM_F_GET_TIMESTAMP,    MAIN, TIME,     MIN_NONZERO, NONE,        "when the first get began") \
    X(MDHIM_F_PUT_MAX_DURATION, MAIN, DURATION, MAX,         NONE,        "the slowest put") \
    X(MDHIM_F_GET_MAX_DURATION, MAIN, DURATION, MAX,         NONE,        "the slowest get")
/* clang-format on */

STATS_DECLARE(mdhim_class, MDHIM_COUNTERS);

#endif
