/* The counters of one file at the MPI-IO layer: Darshan's 68, in its order, and then our own. */
#ifndef IOTREE_STATS_SCHEMA_MPIIO_H
#define IOTREE_STATS_SCHEMA_MPIIO_H

#include "stats/schema/families.h"

/* clang-format off */
#define MPIIO_COUNTERS(X) \
    /* name                      part     unit    merge    help */ \
    X(MPIIO_INDEP_OPENS,         MAIN,    COUNT,  SUM,     "opens by a communicator of one rank") \
    X(MPIIO_COLL_OPENS,          MAIN,    COUNT,  SUM,     "opens by a larger one") \
    X(MPIIO_INDEP_READS,         MAIN,    COUNT,  SUM,     "independent reads") \
    X(MPIIO_INDEP_WRITES,        MAIN,    COUNT,  SUM,     "independent writes") \
    X(MPIIO_COLL_READS,          MAIN,    COUNT,  SUM,     "collective and ordered reads") \
    X(MPIIO_COLL_WRITES,         MAIN,    COUNT,  SUM,     "collective and ordered writes") \
    X(MPIIO_SPLIT_READS,         MAIN,    COUNT,  SUM,     "split collective reads") \
    X(MPIIO_SPLIT_WRITES,        MAIN,    COUNT,  SUM,     "split collective writes") \
    X(MPIIO_NB_READS,            MAIN,    COUNT,  SUM,     "nonblocking reads") \
    X(MPIIO_NB_WRITES,           MAIN,    COUNT,  SUM,     "nonblocking writes") \
    X(MPIIO_SYNCS,               MAIN,    COUNT,  SUM,     "MPI_File_sync calls") \
    X(MPIIO_HINTS,               MAIN,    COUNT,  SUM,     "opens and views that were given hints") \
    X(MPIIO_VIEWS,               MAIN,    COUNT,  SUM,     "MPI_File_set_view calls") \
    X(MPIIO_MODE,                MAIN,    NUMBER, MAX,     "access mode of the latest open") \
    X(MPIIO_BYTES_READ,          READ,    BYTES,  SUM,     "bytes read") \
    X(MPIIO_BYTES_WRITTEN,       WRITE,   BYTES,  SUM,     "bytes written") \
    X(MPIIO_RW_SWITCHES,         MAIN,    COUNT,  SUM,     "changes between reading and writing") \
    X(MPIIO_MAX_READ_TIME_SIZE,  READ,    BYTES,  FOLLOWS, "size of the slowest read") \
    X(MPIIO_MAX_WRITE_TIME_SIZE, WRITE,   BYTES,  FOLLOWS, "size of the slowest write") \
    SIZE_BIN_COUNTERS(X, MPIIO_SIZE_READ_AGG, READ, "reads") \
    SIZE_BIN_COUNTERS(X, MPIIO_SIZE_WRITE_AGG, WRITE, "writes") \
    TOP4_COUNTERS(X, MPIIO, ACCESS, "size of a call") \
    RANK_COUNTERS(X, MPIIO) \
    TIMESTAMP_COUNTERS(X, MPIIO) \
    TIMER_COUNTERS(X, MPIIO) \
    RANK_TIME_COUNTERS(X, MPIIO) \
    X(MPIIO_TOP4_APPROXIMATE,    DERIVED, NUMBER, MAX,     "1 if top-4 counts may be too low") \
    SHARING_COUNTERS(X, MPIIO) \
    X(MPIIO_TYPE_NAMED,          MAIN,    COUNT,  SUM,     "calls and views with a predefined datatype") \
    X(MPIIO_TYPE_DUP,            MAIN,    COUNT,  SUM,     "with a copy of a datatype") \
    X(MPIIO_TYPE_CONTIGUOUS,     MAIN,    COUNT,  SUM,     "with a contiguous one") \
    X(MPIIO_TYPE_VECTOR,         MAIN,    COUNT,  SUM,     "with a vector") \
    X(MPIIO_TYPE_HVECTOR,        MAIN,    COUNT,  SUM,     "with an hvector") \
    X(MPIIO_TYPE_INDEXED,        MAIN,    COUNT,  SUM,     "with an indexed one") \
    X(MPIIO_TYPE_HINDEXED,       MAIN,    COUNT,  SUM,     "with an hindexed one") \
    X(MPIIO_TYPE_INDEXED_BLOCK,  MAIN,    COUNT,  SUM,     "with an indexed block") \
    X(MPIIO_TYPE_HINDEXED_BLOCK, MAIN,    COUNT,  SUM,     "with an hindexed block") \
    X(MPIIO_TYPE_STRUCT,         MAIN,    COUNT,  SUM,     "with a struct") \
    X(MPIIO_TYPE_SUBARRAY,       MAIN,    COUNT,  SUM,     "with a subarray") \
    X(MPIIO_TYPE_DARRAY,         MAIN,    COUNT,  SUM,     "with a distributed array") \
    X(MPIIO_TYPE_RESIZED,        MAIN,    COUNT,  SUM,     "with a resized one") \
    X(MPIIO_TYPE_F90,            MAIN,    COUNT,  SUM,     "with a Fortran 90 kind") \
    X(MPIIO_TYPE_OTHER,          MAIN,    COUNT,  SUM,     "with any other") \
    SIZE_BIN_COUNTERS(X, MPIIO_EXTENT_READ, READ, "reads with a span") \
    SIZE_BIN_COUNTERS(X, MPIIO_EXTENT_WRITE, WRITE, "writes with a span") \
    X(MPIIO_DEVICE,              MAIN,    ID,     MAX,     "the file's device number") \
    X(MPIIO_SIZE_AT_OPEN,        MAIN,    BYTES,  MAX,     "its largest size when it was opened")
/* clang-format on */

STATS_DECLARE(mpiio_class, MPIIO_COUNTERS);

/* A child of such a record, named KEY=VALUE. It has no counters. */
extern const struct stats_class hint_class;

#endif
