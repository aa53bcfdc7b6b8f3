/* The counters of one file at the stdio layer: Darshan's 29, in its order, and then our own. */
#ifndef IOTREE_STATS_SCHEMA_STDIO_H
#define IOTREE_STATS_SCHEMA_STDIO_H

#include "stats/schema/families.h"

/* clang-format off */
#define STDIO_COUNTERS(X) \
    /* name                          part  unit      merge        role               help */ \
    X(STDIO_OPENS,                   MAIN, COUNT,    SUM,         OPENS,             "opens, with those of FDOPENS") \
    X(STDIO_FDOPENS,                 MAIN, COUNT,    SUM,         NONE,              "fdopen calls") \
    X(STDIO_READS,                   MAIN, COUNT,    SUM,         READ_CALLS,        "calls that read something") \
    X(STDIO_WRITES,                  MAIN, COUNT,    SUM,         WRITE_CALLS,       "calls that wrote something") \
    X(STDIO_SEEKS,                   MAIN, COUNT,    SUM,         SEEKS,             "seeks and rewinds") \
    X(STDIO_FLUSHES,                 MAIN, COUNT,    SUM,         SYNCS,             "fflush calls") \
    X(STDIO_BYTES_WRITTEN,           MAIN, BYTES,    SUM,         BYTES_WRITTEN,     "bytes written") \
    X(STDIO_BYTES_READ,              MAIN, BYTES,    SUM,         BYTES_READ,        "bytes read") \
    X(STDIO_MAX_BYTE_READ,           MAIN, BYTES,    MAX,         LAST_BYTE_READ,    "highest offset read") \
    X(STDIO_MAX_BYTE_WRITTEN,        MAIN, BYTES,    MAX,         LAST_BYTE_WRITTEN, "highest offset written") \
    RANK_COUNTERS(X, STDIO) \
    X(STDIO_F_META_TIME,             MAIN, DURATION, SUM,         META_TIME,         "time in opens, seeks and closes") \
    X(STDIO_F_WRITE_TIME,            MAIN, DURATION, SUM,         WRITE_TIME,        "time in writes that left the buffer") \
    X(STDIO_F_READ_TIME,             MAIN, DURATION, SUM,         READ_TIME,         "time in reads that filled the buffer") \
    X(STDIO_F_OPEN_START_TIMESTAMP,  MAIN, TIME,     MIN_NONZERO, NONE,              "when the first open began") \
    X(STDIO_F_CLOSE_START_TIMESTAMP, MAIN, TIME,     MIN_NONZERO, NONE,              "when the first close began") \
    X(STDIO_F_WRITE_START_TIMESTAMP, MAIN, TIME,     MIN_NONZERO, FIRST_WRITE,       "when the first write began") \
    X(STDIO_F_READ_START_TIMESTAMP,  MAIN, TIME,     MIN_NONZERO, FIRST_READ,        "when the first read began") \
    X(STDIO_F_OPEN_END_TIMESTAMP,    MAIN, TIME,     MAX,         NONE,              "when the last open ended") \
    X(STDIO_F_CLOSE_END_TIMESTAMP,   MAIN, TIME,     MAX,         NONE,              "when the last close ended") \
    X(STDIO_F_WRITE_END_TIMESTAMP,   MAIN, TIME,     MAX,         LAST_WRITE,        "when the buffer was last emptied") \
    X(STDIO_F_READ_END_TIMESTAMP,    MAIN, TIME,     MAX,         LAST_READ,         "when the buffer was last filled") \
    RANK_TIME_COUNTERS(X, STDIO) \
    SHARING_COUNTERS(X, STDIO) \
    X(STDIO_REREAD_TIME,             MAIN, DURATION, SUM,         REREAD_TIME,       "time in reads after as many bytes as the highest offset")
/* clang-format on */

STATS_DECLARE(stdio_class, STDIO_COUNTERS);

#endif
