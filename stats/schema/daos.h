/* The counters of DAOS files and objects, which only Darshan's own logs hold. */
#ifndef IOTREE_STATS_SCHEMA_DAOS_H
#define IOTREE_STATS_SCHEMA_DAOS_H

#include "stats/schema/families.h"

/* clang-format off */
#define DFS_COUNTERS(X) \
    X(DFS_OPENS,            MAIN,    COUNT,  SUM, OPENS,       "opens") \
    X(DFS_GLOBAL_OPENS,     MAIN,    COUNT,  SUM, OPENS,       "opens from a global handle") \
    X(DFS_LOOKUPS,          MAIN,    COUNT,  SUM, OPENS,       "look-ups by path") \
    X(DFS_DUPS,             MAIN,    COUNT,  SUM, OTHER_CALLS, "copies of a handle") \
    X(DFS_READS,            MAIN,    COUNT,  SUM, READ_CALLS,  "contiguous reads") \
    X(DFS_READXS,           MAIN,    COUNT,  SUM, READ_CALLS,  "reads of a list of ranges") \
    X(DFS_WRITES,           MAIN,    COUNT,  SUM, WRITE_CALLS, "contiguous writes") \
    X(DFS_WRITEXS,          MAIN,    COUNT,  SUM, WRITE_CALLS, "writes of a list of ranges") \
    X(DFS_NB_READS,         MAIN,    COUNT,  SUM, NONE,        "nonblocking reads") \
    X(DFS_NB_WRITES,        MAIN,    COUNT,  SUM, NONE,        "nonblocking writes") \
    X(DFS_GET_SIZES,        MAIN,    COUNT,  SUM, STATS,       "queries of the size") \
    X(DFS_PUNCHES,          MAIN,    COUNT,  SUM, OTHER_CALLS, "punches") \
    X(DFS_REMOVES,          MAIN,    COUNT,  SUM, OTHER_CALLS, "removals") \
    X(DFS_STATS,            MAIN,    COUNT,  SUM, STATS,       "stat calls") \
    VOLUME_COUNTERS(X, DFS) \
    CALL_SIZE_COUNTERS(X, DFS, ) \
    TOP4_COUNTERS(X, DFS, ACCESS, COMMON_SIZES, "size of a call") \
    X(DFS_CHUNK_SIZE,       MAIN,    BYTES,  MAX, NONE,        "size of a chunk") \
    RANK_COUNTERS(X, DFS) \
    TIMESTAMP_COUNTERS(X, DFS) \
    TIMER_COUNTERS(X, DFS) \
    EXTREME_RANK_TIME_COUNTERS(X, DFS) \
    X(DFS_TOP4_APPROXIMATE, DERIVED, NUMBER, MAX, NONE,        "1 if top-4 counts may be too low")

#define DAOS_COUNTERS(X) \
    X(DAOS_OBJ_OPENS,        MAIN,    COUNT,  SUM, OPENS,       "opens as an object") \
    X(DAOS_OBJ_FETCHES,      MAIN,    COUNT,  SUM, READ_CALLS,  "fetches") \
    X(DAOS_OBJ_UPDATES,      MAIN,    COUNT,  SUM, WRITE_CALLS, "updates") \
    X(DAOS_OBJ_PUNCHES,      MAIN,    COUNT,  SUM, OTHER_CALLS, "punches of the object") \
    X(DAOS_OBJ_DKEY_PUNCHES, MAIN,    COUNT,  SUM, OTHER_CALLS, "punches of distribution keys") \
    X(DAOS_OBJ_AKEY_PUNCHES, MAIN,    COUNT,  SUM, OTHER_CALLS, "punches of attribute keys") \
    X(DAOS_OBJ_DKEY_LISTS,   MAIN,    COUNT,  SUM, OTHER_CALLS, "listings of distribution keys") \
    X(DAOS_OBJ_AKEY_LISTS,   MAIN,    COUNT,  SUM, OTHER_CALLS, "listings of attribute keys") \
    X(DAOS_OBJ_RECX_LISTS,   MAIN,    COUNT,  SUM, OTHER_CALLS, "listings of extents") \
    X(DAOS_ARRAY_OPENS,      MAIN,    COUNT,  SUM, OPENS,       "opens as an array") \
    X(DAOS_ARRAY_READS,      MAIN,    COUNT,  SUM, READ_CALLS,  "reads of the array") \
    X(DAOS_ARRAY_WRITES,     MAIN,    COUNT,  SUM, WRITE_CALLS, "writes to it") \
    X(DAOS_ARRAY_GET_SIZES,  MAIN,    COUNT,  SUM, STATS,       "queries of its size") \
    X(DAOS_ARRAY_SET_SIZES,  MAIN,    COUNT,  SUM, OTHER_CALLS, "changes of its size") \
    X(DAOS_ARRAY_STATS,      MAIN,    COUNT,  SUM, STATS,       "stat calls on it") \
    X(DAOS_ARRAY_PUNCHES,    MAIN,    COUNT,  SUM, OTHER_CALLS, "punches of it") \
    X(DAOS_ARRAY_DESTROYS,   MAIN,    COUNT,  SUM, OTHER_CALLS, "removals of it") \
    X(DAOS_KV_OPENS,         MAIN,    COUNT,  SUM, OPENS,       "opens as a key-value store") \
    X(DAOS_KV_GETS,          MAIN,    COUNT,  SUM, READ_CALLS,  "values got") \
    X(DAOS_KV_PUTS,          MAIN,    COUNT,  SUM, WRITE_CALLS, "values put") \
    X(DAOS_KV_REMOVES,       MAIN,    COUNT,  SUM, OTHER_CALLS, "keys removed") \
    X(DAOS_KV_LISTS,         MAIN,    COUNT,  SUM, OTHER_CALLS, "listings of keys") \
    X(DAOS_KV_DESTROYS,      MAIN,    COUNT,  SUM, OTHER_CALLS, "removals of the store") \
    X(DAOS_NB_OPS,           MAIN,    COUNT,  SUM, NONE,        "nonblocking calls") \
    VOLUME_COUNTERS(X, DAOS) \
    CALL_SIZE_COUNTERS(X, DAOS, ) \
    TOP4_COUNTERS(X, DAOS, ACCESS, COMMON_SIZES, "size of a call") \
    X(DAOS_OBJ_OTYPE,        MAIN,    NUMBER, MAX, NONE,        "type of the object") \
    X(DAOS_ARRAY_CELL_SIZE,  MAIN,    BYTES,  MAX, NONE,        "size of an array's cell") \
    X(DAOS_ARRAY_CHUNK_SIZE, MAIN,    COUNT,  MAX, NONE,        "size of its chunks") \
    RANK_COUNTERS(X, DAOS) \
    TIMESTAMP_COUNTERS(X, DAOS) \
    TIMER_COUNTERS(X, DAOS) \
    EXTREME_RANK_TIME_COUNTERS(X, DAOS) \
    X(DAOS_TOP4_APPROXIMATE, DERIVED, NUMBER, MAX, NONE,        "1 if top-4 counts may be too low")
/* clang-format on */

STATS_DECLARE(dfs_class, DFS_COUNTERS);
STATS_DECLARE(daos_class, DAOS_COUNTERS);

#endif
