/* The few counters that every layer has, in which files, directories and layers are compared. */
#ifndef IOTREE_JOBLOG_ANALYSIS_TRAFFIC_H
#define IOTREE_JOBLOG_ANALYSIS_TRAFFIC_H

#include "joblog/darshan/record.h"
#include "stats/table.h"

/* clang-format off */
#define TRAFFIC_COUNTERS(X) \
    /* name                  part     unit      merge role  help */ \
    X(TRAFFIC_FILES,         DERIVED, COUNT,    SUM,  NONE, "different names") \
    X(TRAFFIC_OPENS,         DERIVED, COUNT,    SUM,  NONE, "opens and copies of descriptors") \
    X(TRAFFIC_READS,         DERIVED, COUNT,    SUM,  NONE, "read calls") \
    X(TRAFFIC_WRITES,        DERIVED, COUNT,    SUM,  NONE, "write calls") \
    X(TRAFFIC_OTHER_CALLS,   DERIVED, COUNT,    SUM,  NONE, "seeks, stats, syncs, maps and renames") \
    X(TRAFFIC_BYTES_READ,    DERIVED, BYTES,    SUM,  NONE, "bytes read") \
    X(TRAFFIC_BYTES_WRITTEN, DERIVED, BYTES,    SUM,  NONE, "bytes written") \
    X(TRAFFIC_READ_TIME,     DERIVED, DURATION, SUM,  NONE, "time in reads") \
    X(TRAFFIC_WRITE_TIME,    DERIVED, DURATION, SUM,  NONE, "time in writes and syncs") \
    X(TRAFFIC_META_TIME,     DERIVED, DURATION, SUM,  NONE, "time in all other calls") \
    X(TRAFFIC_MAPS,          DERIVED, COUNT,    SUM,  NONE, "mappings, whose bytes nobody counts")
/* clang-format on */

STATS_DECLARE(traffic_class, TRAFFIC_COUNTERS);

/* Each adds to a row of traffic_class. An entry of no module's class adds nothing. */
void traffic_add_record(uint64_t *traffic, const struct record *record);
void traffic_add_entry(uint64_t *traffic, const struct stats_entry *entry);

/* Whether it is HDF5's or PnetCDF's, whose bytes and time the layers beneath have too. */
static inline bool traffic_is_of_library(const struct module *module)
{
    return module && module_id(module) >= LAYER_H5F && module_id(module) <= LAYER_PNETCDF_VAR;
}

/* The nanoseconds that a record cost one rank: for a shared record, the slowest. */
uint64_t traffic_rank_time(const struct record *record);

uint64_t traffic_calls(const uint64_t *traffic);
uint64_t traffic_bytes(const uint64_t *traffic);
uint64_t traffic_time(const uint64_t *traffic);

/* Bytes a second while in those calls; 0 if they took no time. */
double traffic_read_rate(const uint64_t *traffic);
double traffic_write_rate(const uint64_t *traffic);

#endif
