/* The counters of one file at the MPI-IO layer: Darshan's 68, in its order, and then our own. */
#ifndef IOTREE_STATS_SCHEMA_MPIIO_H
#define IOTREE_STATS_SCHEMA_MPIIO_H

#include "stats/schema/families.h"

/* clang-format off */
#define MPIIO_COUNTERS(X) \
    /* name                      part     unit    merge    role               help */ \
    X(MPIIO_INDEP_OPENS,         MAIN,    COUNT,  SUM,     OPENS,             "opens by a communicator of one rank") \
    X(MPIIO_COLL_OPENS,          MAIN,    COUNT,  SUM,     OPENS,             "opens by a larger one") \
    X(MPIIO_INDEP_READS,         MAIN,    COUNT,  SUM,     READ_CALLS,        "independent reads") \
    X(MPIIO_INDEP_WRITES,        MAIN,    COUNT,  SUM,     WRITE_CALLS,       "independent writes") \
    X(MPIIO_COLL_READS,          MAIN,    COUNT,  SUM,     COLLECTIVE_READS,  "collective and ordered reads") \
    X(MPIIO_COLL_WRITES,         MAIN,    COUNT,  SUM,     COLLECTIVE_WRITES, "collective and ordered writes") \
    X(MPIIO_SPLIT_READS,         MAIN,    COUNT,  SUM,     COLLECTIVE_READS,  "split collective reads") \
    X(MPIIO_SPLIT_WRITES,        MAIN,    COUNT,  SUM,     COLLECTIVE_WRITES, "split collective writes") \
    X(MPIIO_NB_READS,            MAIN,    COUNT,  SUM,     READ_CALLS,        "nonblocking reads") \
    X(MPIIO_NB_WRITES,           MAIN,    COUNT,  SUM,     WRITE_CALLS,       "nonblocking writes") \
    X(MPIIO_SYNCS,               MAIN,    COUNT,  SUM,     SYNCS,             "MPI_File_sync calls") \
    X(MPIIO_HINTS,               MAIN,    COUNT,  SUM,     NONE,              "opens and views that were given hints") \
    X(MPIIO_VIEWS,               MAIN,    COUNT,  SUM,     OTHER_CALLS,       "MPI_File_set_view calls") \
    X(MPIIO_MODE,                MAIN,    NUMBER, MAX,     NONE,              "access mode of the latest open") \
    X(MPIIO_BYTES_READ,          READ,    BYTES,  SUM,     BYTES_READ,        "bytes read") \
    X(MPIIO_BYTES_WRITTEN,       WRITE,   BYTES,  SUM,     BYTES_WRITTEN,     "bytes written") \
    X(MPIIO_RW_SWITCHES,         MAIN,    COUNT,  SUM,     NONE,              "changes between reading and writing") \
    X(MPIIO_MAX_READ_TIME_SIZE,  READ,    BYTES,  FOLLOWS, NONE,              "size of the slowest read") \
    X(MPIIO_MAX_WRITE_TIME_SIZE, WRITE,   BYTES,  FOLLOWS, NONE,              "size of the slowest write") \
    SIZE_BIN_COUNTERS(X, MPIIO_SIZE_READ_AGG, READ, SMALL_READS, MEDIUM_READS, "reads") \
    SIZE_BIN_COUNTERS(X, MPIIO_SIZE_WRITE_AGG, WRITE, SMALL_WRITES, MEDIUM_WRITES, "writes") \
    TOP4_COUNTERS(X, MPIIO, ACCESS, COMMON_SIZES, "size of a call") \
    RANK_COUNTERS(X, MPIIO) \
    TIMESTAMP_COUNTERS(X, MPIIO) \
    TIMER_COUNTERS(X, MPIIO) \
    RANK_TIME_COUNTERS(X, MPIIO) \
    X(MPIIO_TOP4_APPROXIMATE,    DERIVED, NUMBER, MAX,     NONE,              "1 if top-4 counts may be too low") \
    SHARING_COUNTERS(X, MPIIO) \
    X(MPIIO_TYPE_NAMED,          MAIN,    COUNT,  SUM,     NONE,              "calls and views with a predefined datatype") \
    X(MPIIO_TYPE_DUP,            MAIN,    COUNT,  SUM,     NONE,              "with a copy of a datatype") \
    X(MPIIO_TYPE_CONTIGUOUS,     MAIN,    COUNT,  SUM,     NONE,              "with a contiguous one") \
    X(MPIIO_TYPE_VECTOR,         MAIN,    COUNT,  SUM,     NONE,              "with a vector") \
    X(MPIIO_TYPE_HVECTOR,        MAIN,    COUNT,  SUM,     NONE,              "with an hvector") \
    X(MPIIO_TYPE_INDEXED,        MAIN,    COUNT,  SUM,     NONE,              "with an indexed one") \
    X(MPIIO_TYPE_HINDEXED,       MAIN,    COUNT,  SUM,     NONE,              "with an hindexed one") \
    X(MPIIO_TYPE_INDEXED_BLOCK,  MAIN,    COUNT,  SUM,     NONE,              "with an indexed block") \
    X(MPIIO_TYPE_HINDEXED_BLOCK, MAIN,    COUNT,  SUM,     NONE,              "with an hindexed block") \
    X(MPIIO_TYPE_STRUCT,         MAIN,    COUNT,  SUM,     NONE,              "with a struct") \
    X(MPIIO_TYPE_SUBARRAY,       MAIN,    COUNT,  SUM,     NONE,              "with a subarray") \
    X(MPIIO_TYPE_DARRAY,         MAIN,    COUNT,  SUM,     NONE,              "with a distributed array") \
    X(MPIIO_TYPE_RESIZED,        MAIN,    COUNT,  SUM,     NONE,              "with a resized one") \
    X(MPIIO_TYPE_F90,            MAIN,    COUNT,  SUM,     NONE,              "with a Fortran 90 kind") \
    X(MPIIO_TYPE_OTHER,          MAIN,    COUNT,  SUM,     NONE,              "with any other") \
    SIZE_BIN_COUNTERS(X, MPIIO_EXTENT_READ, READ, NONE, NONE, "reads with a span") \
    SIZE_BIN_COUNTERS(X, MPIIO_EXTENT_WRITE, WRITE, NONE, NONE, "writes with a span") \
    X(MPIIO_DEVICE,              MAIN,    ID,     MAX,     NONE,              "the file's device number") \
    X(MPIIO_SIZE_AT_OPEN,        MAIN,    BYTES,  MAX,     NONE,              "its largest size when it was opened") \
    X(MPIIO_SHORTEST_0_100,     MAIN,    DURATION, MIN_NONZERO, SHORTEST_CALLS, "the shortest read or write of up to 100 bytes") \
    X(MPIIO_SHORTEST_100_1K,    MAIN,    DURATION, MIN_NONZERO, NONE,           "the shortest read or write of up to 1 KiB") \
    X(MPIIO_SHORTEST_1K_10K,    MAIN,    DURATION, MIN_NONZERO, NONE,           "the shortest read or write of up to 10 KiB") \
    X(MPIIO_SHORTEST_10K_100K,  MAIN,    DURATION, MIN_NONZERO, NONE,           "the shortest read or write of up to 100 KiB") \
    X(MPIIO_SHORTEST_100K_1M,   MAIN,    DURATION, MIN_NONZERO, NONE,           "the shortest read or write of up to 1 MiB") \
    X(MPIIO_SHORTEST_1M_4M,     MAIN,    DURATION, MIN_NONZERO, NONE,           "the shortest read or write of up to 4 MiB") \
    X(MPIIO_SHORTEST_4M_10M,    MAIN,    DURATION, MIN_NONZERO, NONE,           "the shortest read or write of up to 10 MiB") \
    X(MPIIO_SHORTEST_10M_100M,  MAIN,    DURATION, MIN_NONZERO, NONE,           "the shortest read or write of up to 100 MiB") \
    X(MPIIO_SHORTEST_100M_1G,   MAIN,    DURATION, MIN_NONZERO, NONE,           "the shortest read or write of up to 1 GiB") \
    X(MPIIO_SHORTEST_1G_PLUS,   MAIN,    DURATION, MIN_NONZERO, NONE,           "the shortest read or write of more")
/* clang-format on */

STATS_DECLARE(mpiio_class, MPIIO_COUNTERS);

/* A child of such a record, named KEY=VALUE. It has no counters. */
extern const struct stats_class hint_class;

#endif
