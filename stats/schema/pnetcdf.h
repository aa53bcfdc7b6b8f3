/* The counters of a PnetCDF file and of a variable: Darshan's, in its order, and then our own. */
#ifndef IOTREE_STATS_SCHEMA_PNETCDF_H
#define IOTREE_STATS_SCHEMA_PNETCDF_H

#include "stats/schema/families.h"

/* clang-format off */
#define PNETCDF_FILE_COUNTERS(X) \
    X(PNETCDF_FILE_CREATES,                 MAIN, COUNT,    SUM,         OPENS,         "ncmpi_create calls") \
    X(PNETCDF_FILE_OPENS,                   MAIN, COUNT,    SUM,         OPENS,         "ncmpi_open calls") \
    X(PNETCDF_FILE_REDEFS,                  MAIN, COUNT,    SUM,         OTHER_CALLS,   "ncmpi_redef calls") \
    X(PNETCDF_FILE_INDEP_WAITS,             MAIN, COUNT,    SUM,         OTHER_CALLS,   "ncmpi_wait calls") \
    X(PNETCDF_FILE_COLL_WAITS,              MAIN, COUNT,    SUM,         OTHER_CALLS,   "ncmpi_wait_all calls") \
    X(PNETCDF_FILE_SYNCS,                   MAIN, COUNT,    SUM,         SYNCS,         "ncmpi_sync calls") \
    X(PNETCDF_FILE_BYTES_READ,              MAIN, BYTES,    SUM,         PARTS_READ,    "bytes read, with the header's") \
    X(PNETCDF_FILE_BYTES_WRITTEN,           MAIN, BYTES,    SUM,         PARTS_WRITTEN, "bytes written, with the header's") \
    X(PNETCDF_FILE_WAIT_FAILURES,           MAIN, COUNT,    SUM,         NONE,          "waits that failed") \
    X(PNETCDF_FILE_F_OPEN_START_TIMESTAMP,  MAIN, TIME,     MIN_NONZERO, NONE,          "when the first open began") \
    X(PNETCDF_FILE_F_CLOSE_START_TIMESTAMP, MAIN, TIME,     MIN_NONZERO, NONE,          "when the first close began") \
    X(PNETCDF_FILE_F_WAIT_START_TIMESTAMP,  MAIN, TIME,     MIN_NONZERO, NONE,          "when the first wait began") \
    X(PNETCDF_FILE_F_OPEN_END_TIMESTAMP,    MAIN, TIME,     MAX,         NONE,          "when the last open ended") \
    X(PNETCDF_FILE_F_CLOSE_END_TIMESTAMP,   MAIN, TIME,     MAX,         NONE,          "when the last close ended") \
    X(PNETCDF_FILE_F_WAIT_END_TIMESTAMP,    MAIN, TIME,     MAX,         NONE,          "when the last wait ended") \
    X(PNETCDF_FILE_F_META_TIME,             MAIN, DURATION, SUM,         META_TIME,     "time in all calls but waits") \
    X(PNETCDF_FILE_F_WAIT_TIME,             MAIN, DURATION, SUM,         META_TIME,     "time in waits") \
    SHARING_COUNTERS(X, PNETCDF_FILE)

#define PNETCDF_FORM_COUNTERS(X, P, part, calls) \
    X(P##_VAR,  part, COUNT, SUM, NONE, calls " of the whole variable") \
    X(P##_VAR1, part, COUNT, SUM, NONE, calls " of one element") \
    X(P##_VARA, part, COUNT, SUM, NONE, calls " of a subarray") \
    X(P##_VARS, part, COUNT, SUM, NONE, calls " of a strided subarray") \
    X(P##_VARM, part, COUNT, SUM, NONE, calls " of a mapped subarray") \
    X(P##_VARN, part, COUNT, SUM, NONE, calls " of a list of subarrays")

#define PNETCDF_VAR_COUNTERS(X) \
    X(PNETCDF_VAR_OPENS,         MAIN,  COUNT,  SUM, OPENS,             "definitions and look-ups by name") \
    X(PNETCDF_VAR_INDEP_READS,   READ,  COUNT,  SUM, READ_CALLS,        "independent reads") \
    X(PNETCDF_VAR_INDEP_WRITES,  WRITE, COUNT,  SUM, WRITE_CALLS,       "independent writes") \
    X(PNETCDF_VAR_COLL_READS,    READ,  COUNT,  SUM, COLLECTIVE_READS,  "collective reads") \
    X(PNETCDF_VAR_COLL_WRITES,   WRITE, COUNT,  SUM, COLLECTIVE_WRITES, "collective writes") \
    X(PNETCDF_VAR_NB_READS,      READ,  COUNT,  SUM, READ_CALLS,        "nonblocking reads") \
    X(PNETCDF_VAR_NB_WRITES,     WRITE, COUNT,  SUM, WRITE_CALLS,       "nonblocking and buffered writes") \
    VOLUME_COUNTERS(X, PNETCDF_VAR) \
    PNETCDF_FORM_COUNTERS(X, PNETCDF_VAR_PUT, WRITE, "writes") \
    X(PNETCDF_VAR_PUT_VARD,      WRITE, COUNT,  SUM, NONE,              "writes through a file type") \
    PNETCDF_FORM_COUNTERS(X, PNETCDF_VAR_GET, READ, "reads") \
    X(PNETCDF_VAR_GET_VARD,      READ,  COUNT,  SUM, NONE,              "reads through a file type") \
    PNETCDF_FORM_COUNTERS(X, PNETCDF_VAR_IPUT, WRITE, "nonblocking writes") \
    PNETCDF_FORM_COUNTERS(X, PNETCDF_VAR_IGET, READ, "nonblocking reads") \
    PNETCDF_FORM_COUNTERS(X, PNETCDF_VAR_BPUT, WRITE, "buffered writes") \
    CALL_SIZE_COUNTERS(X, PNETCDF_VAR, _AGG) \
    TOP4_SHAPE_COUNTERS(X, PNETCDF_VAR) \
    X(PNETCDF_VAR_NDIMS,         MAIN,  COUNT,  MAX, DIMENSIONS,        "dimensions of the variable") \
    X(PNETCDF_VAR_NPOINTS,       MAIN,  COUNT,  MAX, NONE,              "its elements, in one record if it has records") \
    X(PNETCDF_VAR_DATATYPE_SIZE, MAIN,  BYTES,  MAX, NONE,              "stored size of an element") \
    X(PNETCDF_VAR_IS_RECORD_VAR, MAIN,  NUMBER, MAX, NONE,              "1 if its first dimension is unlimited") \
    RANK_COUNTERS(X, PNETCDF_VAR) \
    TIMESTAMP_COUNTERS(X, PNETCDF_VAR) \
    TIMER_COUNTERS(X, PNETCDF_VAR) \
    RANK_TIME_COUNTERS(X, PNETCDF_VAR) \
    X(PNETCDF_VAR_FILE_REC_ID,   MAIN,  ID,     MAX, FILE_ID,           "record id of its file") \
    X(PNETCDF_VAR_TOP4_APPROXIMATE, DERIVED, NUMBER, MAX, NONE,              "1 if top-4 counts may be too low") \
    SHARING_COUNTERS(X, PNETCDF_VAR)
/* clang-format on */

STATS_DECLARE(pnetcdf_file_class, PNETCDF_FILE_COUNTERS);
STATS_DECLARE(pnetcdf_var_class, PNETCDF_VAR_COUNTERS);

#endif
