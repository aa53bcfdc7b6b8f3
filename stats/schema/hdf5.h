/* The counters of an HDF5 file and of a dataset: Darshan's, in its order, and then our own. */
#ifndef IOTREE_STATS_SCHEMA_HDF5_H
#define IOTREE_STATS_SCHEMA_HDF5_H

#include "stats/schema/families.h"

/* clang-format off */
#define H5F_COUNTERS(X) \
    X(H5F_OPENS,                   MAIN, COUNT,    SUM,         OPENS,     "H5Fcreate and H5Fopen calls") \
    X(H5F_FLUSHES,                 MAIN, COUNT,    SUM,         SYNCS,     "H5Fflush calls") \
    X(H5F_USE_MPIIO,               MAIN, NUMBER,   MAX,         NONE,      "1 if it was opened with the MPI-IO driver") \
    X(H5F_F_OPEN_START_TIMESTAMP,  MAIN, TIME,     MIN_NONZERO, NONE,      "when the first open began") \
    X(H5F_F_CLOSE_START_TIMESTAMP, MAIN, TIME,     MIN_NONZERO, NONE,      "when the first close began") \
    X(H5F_F_OPEN_END_TIMESTAMP,    MAIN, TIME,     MAX,         NONE,      "when the last open ended") \
    X(H5F_F_CLOSE_END_TIMESTAMP,   MAIN, TIME,     MAX,         NONE,      "when the last close ended") \
    X(H5F_F_META_TIME,             MAIN, DURATION, SUM,         META_TIME, "time in opens, flushes and closes") \
    SHARING_COUNTERS(X, H5F)

#define H5D_COUNTERS(X) \
    X(H5D_OPENS,                       MAIN,  COUNT,  SUM, OPENS,       "creations and opens") \
    X(H5D_READS,                       READ,  COUNT,  SUM, READ_CALLS,  "reads of a selection or a chunk") \
    X(H5D_WRITES,                      WRITE, COUNT,  SUM, WRITE_CALLS, "writes of a selection or a chunk") \
    X(H5D_FLUSHES,                     MAIN,  COUNT,  SUM, SYNCS,       "H5Dflush calls") \
    VOLUME_COUNTERS(X, H5D) \
    X(H5D_REGULAR_HYPERSLAB_SELECTS,   MAIN,  COUNT,  SUM, NONE,        "calls that selected a regular hyperslab") \
    X(H5D_IRREGULAR_HYPERSLAB_SELECTS, MAIN,  COUNT,  SUM, NONE,        "calls that selected an irregular one") \
    X(H5D_POINT_SELECTS,               MAIN,  COUNT,  SUM, NONE,        "calls that selected points") \
    CALL_SIZE_COUNTERS(X, H5D, _AGG) \
    TOP4_SHAPE_COUNTERS(X, H5D) \
    X(H5D_DATASPACE_NDIMS,             MAIN,  COUNT,  MAX, DIMENSIONS,  "dimensions of the dataset") \
    X(H5D_DATASPACE_NPOINTS,           MAIN,  COUNT,  MAX, NONE,        "its elements") \
    X(H5D_DATATYPE_SIZE,               MAIN,  BYTES,  MAX, NONE,        "stored size of an element") \
    DIMENSION_COUNTERS(X, H5D_CHUNK_SIZE, MAIN, MAX, CHUNK_SHAPE, "length of a chunk") \
    X(H5D_USE_MPIIO_COLLECTIVE,        MAIN,  NUMBER, MAX, NONE,        "1 if a transfer asked for collective MPI-IO") \
    X(H5D_USE_DEPRECATED,              MAIN,  NUMBER, MAX, NONE,        "1 if H5Dcreate1 or H5Dopen1 opened it") \
    RANK_COUNTERS(X, H5D) \
    TIMESTAMP_COUNTERS(X, H5D) \
    TIMER_COUNTERS(X, H5D) \
    RANK_TIME_COUNTERS(X, H5D) \
    X(H5D_FILE_REC_ID,                 MAIN,  ID,     MAX, FILE_ID,     "record id of its file") \
    X(H5D_TOP4_APPROXIMATE,            DERIVED, NUMBER, MAX, NONE,        "1 if top-4 counts may be too low") \
    SHARING_COUNTERS(X, H5D)
/* clang-format on */

STATS_DECLARE(h5f_class, H5F_COUNTERS);
STATS_DECLARE(h5d_class, H5D_COUNTERS);

#endif
