/* The counters of DAOS files and objects, which only Darshan's own logs hold. */
#ifndef IOTREE_STATS_SCHEMA_DAOS_H
#define IOTREE_STATS_SCHEMA_DAOS_H

#include "stats/schema/families.h"

/* clang-format off */
#define DFS_COUNTERS(X) \
    X(DFS_OPENS,            MAIN,    COUNT,  SUM, "opens") \
    X(DFS_GLOBAL_OPENS,     MAIN,    COUNT,  SUM, "opens from a global handle") \
    X(DFS_LOOKUPS,          MAIN,    COUNT,  SUM, "look-ups by path") \
    X(DFS_DUPS,             MAIN,    COUNT,  SUM, "copies of a handle") \
    X(DFS_READS,            MAIN,    COUNT,  SUM, "contiguous reads") \
    X(DFS_READXS,           MAIN,    COUNT,  SUM, "reads of a list of ranges") \
    X(DFS_WRITES,           MAIN,    COUNT,  SUM, "contiguous writes") \
    X(DFS_WRITEXS,          MAIN,    COUNT,  SUM, "writes of a list of ranges") \
    X(DFS_NB_READS,         MAIN,    COUNT,  SUM, "nonblocking reads") \
    X(DFS_NB_WRITES,        MAIN,    COUNT,  SUM, "nonblocking writes") \
    X(DFS_GET_SIZES,        MAIN,    COUNT,  SUM, "queries of the size") \
    X(DFS_PUNCHES,          MAIN,    COUNT,  SUM, "punches") \
    X(DFS_REMOVES,          MAIN,    COUNT,  SUM, "removals") \
    X(DFS_STATS,            MAIN,    COUNT,  SUM, "stat calls") \
    VOLUME_COUNTERS(X, DFS) \
    CALL_SIZE_COUNTERS(X, DFS, ) \
    TOP4_COUNTERS(X, DFS, ACCESS, "size of a call") \
    X(DFS_CHUNK_SIZE,       MAIN,    BYTES,  MAX, "size of a chunk") \
    RANK_COUNTERS(X, DFS) \
    TIMESTAMP_COUNTERS(X, DFS) \
    TIMER_COUNTERS(X, DFS) \
    EXTREME_RANK_TIME_COUNTERS(X, DFS) \
    X(DFS_TOP4_APPROXIMATE, DERIVED, NUMBER, MAX, "1 if top-4 counts may be too low")

#define DAOS_COUNTERS(X) \
    X(DAOS_OBJ_OPENS,        MAIN,    COUNT,  SUM, "opens as an object") \
    X(DAOS_OBJ_FETCHES,      MAIN,    COUNT,  SUM, "fetches") \
    X(DAOS_OBJ_UPDATES,      MAIN,    COUNT,  SUM, "updates") \
    X(DAOS_OBJ_PUNCHES,      MAIN,    COUNT,  SUM, "punches of the object") \
    X(DAOS_OBJ_DKEY_PUNCHES, MAIN,    COUNT,  SUM, "punches of distribution keys") \
    X(DAOS_OBJ_AKEY_PUNCHES, MAIN,    COUNT,  SUM, "punches of attribute keys") \
    X(DAOS_OBJ_DKEY_LISTS,   MAIN,    COUNT,  SUM, "listings of distribution keys") \
    X(DAOS_OBJ_AKEY_LISTS,   MAIN,    COUNT,  SUM, "listings of attribute keys") \
    X(DAOS_OBJ_RECX_LISTS,   MAIN,    COUNT,  SUM, "listings of extents") \
    X(DAOS_ARRAY_OPENS,      MAIN,    COUNT,  SUM, "opens as an array") \
    X(DAOS_ARRAY_READS,      MAIN,    COUNT,  SUM, "reads of the array") \
    X(DAOS_ARRAY_WRITES,     MAIN,    COUNT,  SUM, "writes to it") \
    X(DAOS_ARRAY_GET_SIZES,  MAIN,    COUNT,  SUM, "queries of its size") \
    X(DAOS_ARRAY_SET_SIZES,  MAIN,    COUNT,  SUM, "changes of its size") \
    X(DAOS_ARRAY_STATS,      MAIN,    COUNT,  SUM, "stat calls on it") \
    X(DAOS_ARRAY_PUNCHES,    MAIN,    COUNT,  SUM, "punches of it") \
    X(DAOS_ARRAY_DESTROYS,   MAIN,    COUNT,  SUM, "removals of it") \
    X(DAOS_KV_OPENS,         MAIN,    COUNT,  SUM, "opens as a key-value store") \
    X(DAOS_KV_GETS,          MAIN,    COUNT,  SUM, "values got") \
    X(DAOS_KV_PUTS,          MAIN,    COUNT,  SUM, "values put") \
    X(DAOS_KV_REMOVES,       MAIN,    COUNT,  SUM, "keys removed") \
    X(DAOS_KV_LISTS,         MAIN,    COUNT,  SUM, "listings of keys") \
    X(DAOS_KV_DESTROYS,      MAIN,    COUNT,  SUM, "removals of the store") \
    X(DAOS_NB_OPS,           MAIN,    COUNT,  SUM, "nonblocking calls") \
    VOLUME_COUNTERS(X, DAOS) \
    CALL_SIZE_COUNTERS(X, DAOS, ) \
    TOP4_COUNTERS(X, DAOS, ACCESS, "size of a call") \
    X(DAOS_OBJ_OTYPE,        MAIN,    NUMBER, MAX, "type of the object") \
    X(DAOS_ARRAY_CELL_SIZE,  MAIN,    BYTES,  MAX, "size of an array's cell") \
    X(DAOS_ARRAY_CHUNK_SIZE, MAIN,    COUNT,  MAX, "size of its chunks") \
    RANK_COUNTERS(X, DAOS) \
    TIMESTAMP_COUNTERS(X, DAOS) \
    TIMER_COUNTERS(X, DAOS) \
    EXTREME_RANK_TIME_COUNTERS(X, DAOS) \
    X(DAOS_TOP4_APPROXIMATE, DERIVED, NUMBER, MAX, "1 if top-4 counts may be too low")
/* clang-format on */

STATS_DECLARE(dfs_class, DFS_COUNTERS);
STATS_DECLARE(daos_class, DAOS_COUNTERS);

#endif
