/* The counters of one file at the POSIX layer: Darshan's 86, in its order, and then our own. */
#ifndef IOTREE_STATS_SCHEMA_POSIX_H
#define IOTREE_STATS_SCHEMA_POSIX_H

#include "stats/schema/families.h"

/* clang-format off */
#define POSIX_COUNTERS(X) \
    /* name                      part     unit    merge    help */ \
    X(POSIX_OPENS,               MAIN,    COUNT,  SUM,     "opens, with those of FILENOS and DUPS") \
    X(POSIX_FILENOS,             RARE,    COUNT,  SUM,     "fileno calls") \
    X(POSIX_DUPS,                RARE,    COUNT,  SUM,     "copies of a descriptor") \
    X(POSIX_READS,               READ,    COUNT,  SUM,     "read calls that succeeded") \
    X(POSIX_WRITES,              WRITE,   COUNT,  SUM,     "write calls that succeeded") \
    X(POSIX_SEEKS,               MAIN,    COUNT,  SUM,     "lseek calls") \
    X(POSIX_STATS,               MAIN,    COUNT,  SUM,     "stat calls of every form") \
    X(POSIX_MMAPS,               RARE,    COUNT,  SUM,     "mappings; their bytes are not counted") \
    X(POSIX_FSYNCS,              RARE,    COUNT,  SUM,     "fsync calls") \
    X(POSIX_FDSYNCS,             RARE,    COUNT,  SUM,     "fdatasync calls") \
    X(POSIX_RENAME_SOURCES,      RARE,    COUNT,  SUM,     "renames from this name") \
    X(POSIX_RENAME_TARGETS,      RARE,    COUNT,  SUM,     "renames to this name") \
    X(POSIX_RENAMED_FROM,        RARE,    ID,     MAX,     "record id of the first such source") \
    X(POSIX_MODE,                MAIN,    NUMBER, MAX,     "permissions asked for at creation") \
    X(POSIX_BYTES_READ,          READ,    BYTES,  SUM,     "bytes read") \
    X(POSIX_BYTES_WRITTEN,       WRITE,   BYTES,  SUM,     "bytes written") \
    X(POSIX_MAX_BYTE_READ,       READ,    BYTES,  MAX,     "highest offset read") \
    X(POSIX_MAX_BYTE_WRITTEN,    WRITE,   BYTES,  MAX,     "highest offset written") \
    X(POSIX_CONSEC_READS,        READ,    COUNT,  SUM,     "reads that began where the last ended") \
    X(POSIX_CONSEC_WRITES,       WRITE,   COUNT,  SUM,     "writes that began where the last ended") \
    X(POSIX_SEQ_READS,           READ,    COUNT,  SUM,     "reads that began there or later") \
    X(POSIX_SEQ_WRITES,          WRITE,   COUNT,  SUM,     "writes that began there or later") \
    X(POSIX_RW_SWITCHES,         MAIN,    COUNT,  SUM,     "changes between reading and writing") \
    X(POSIX_MEM_NOT_ALIGNED,     MAIN,    COUNT,  SUM,     "calls with a buffer off MEM_ALIGNMENT") \
    X(POSIX_MEM_ALIGNMENT,       MAIN,    BYTES,  MAX,     "alignment expected of buffers") \
    X(POSIX_FILE_NOT_ALIGNED,    MAIN,    COUNT,  SUM,     "calls at an offset off FILE_ALIGNMENT") \
    X(POSIX_FILE_ALIGNMENT,      MAIN,    BYTES,  MAX,     "block size of the file system") \
    X(POSIX_MAX_READ_TIME_SIZE,  READ,    BYTES,  FOLLOWS, "size of the slowest read") \
    X(POSIX_MAX_WRITE_TIME_SIZE, WRITE,   BYTES,  FOLLOWS, "size of the slowest write") \
    SIZE_BIN_COUNTERS(X, POSIX_SIZE_READ, READ, "reads") \
    SIZE_BIN_COUNTERS(X, POSIX_SIZE_WRITE, WRITE, "writes") \
    TOP4_COUNTERS(X, POSIX, STRIDE, "gap between calls") \
    TOP4_COUNTERS(X, POSIX, ACCESS, "size of a call") \
    RANK_COUNTERS(X, POSIX) \
    TIMESTAMP_COUNTERS(X, POSIX) \
    TIMER_COUNTERS(X, POSIX) \
    RANK_TIME_COUNTERS(X, POSIX) \
    X(POSIX_TOP4_APPROXIMATE,    DERIVED, NUMBER, MAX,     "1 if top-4 counts may be too low") \
    SHARING_COUNTERS(X, POSIX)
/* clang-format on */

STATS_DECLARE(posix_class, POSIX_COUNTERS);

#endif
