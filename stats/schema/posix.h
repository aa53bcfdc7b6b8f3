/* The counters of one file at the POSIX layer: Darshan's 86, in its order, and then our own. */
#ifndef IOTREE_STATS_SCHEMA_POSIX_H
#define IOTREE_STATS_SCHEMA_POSIX_H

#include "stats/schema/families.h"

/* clang-format off */
#define POSIX_COUNTERS(X) \
    /* name                      part     unit    merge    role               help */ \
    X(POSIX_OPENS,               MAIN,    COUNT,  SUM,     OPENS,             "opens, with those of FILENOS and DUPS") \
    X(POSIX_FILENOS,             RARE,    COUNT,  SUM,     COPIES,            "fileno calls") \
    X(POSIX_DUPS,                RARE,    COUNT,  SUM,     COPIES,            "copies of a descriptor") \
    X(POSIX_READS,               READ,    COUNT,  SUM,     READ_CALLS,        "read calls that succeeded") \
    X(POSIX_WRITES,              WRITE,   COUNT,  SUM,     WRITE_CALLS,       "write calls that succeeded") \
    X(POSIX_SEEKS,               MAIN,    COUNT,  SUM,     SEEKS,             "lseek calls") \
    X(POSIX_STATS,               MAIN,    COUNT,  SUM,     STATS,             "stat calls of every form") \
    X(POSIX_MMAPS,               RARE,    COUNT,  SUM,     MAPS,              "mappings") \
    X(POSIX_FSYNCS,              RARE,    COUNT,  SUM,     SYNCS,             "fsync calls") \
    X(POSIX_FDSYNCS,             RARE,    COUNT,  SUM,     SYNCS,             "fdatasync calls") \
    X(POSIX_RENAME_SOURCES,      RARE,    COUNT,  SUM,     RENAMES,           "renames from this name") \
    X(POSIX_RENAME_TARGETS,      RARE,    COUNT,  SUM,     NONE,              "renames to this name") \
    X(POSIX_RENAMED_FROM,        RARE,    ID,     MAX,     NONE,              "record id of the first such source") \
    X(POSIX_MODE,                MAIN,    NUMBER, MAX,     NONE,              "permissions asked for at creation") \
    X(POSIX_BYTES_READ,          READ,    BYTES,  SUM,     BYTES_READ,        "bytes read") \
    X(POSIX_BYTES_WRITTEN,       WRITE,   BYTES,  SUM,     BYTES_WRITTEN,     "bytes written") \
    X(POSIX_MAX_BYTE_READ,       READ,    BYTES,  MAX,     LAST_BYTE_READ,    "highest offset read") \
    X(POSIX_MAX_BYTE_WRITTEN,    WRITE,   BYTES,  MAX,     LAST_BYTE_WRITTEN, "highest offset written") \
    X(POSIX_CONSEC_READS,        READ,    COUNT,  SUM,     CONSECUTIVE_READS, "reads that began where the last ended") \
    X(POSIX_CONSEC_WRITES,       WRITE,   COUNT,  SUM,     CONSECUTIVE_WRITES, "writes that began where the last ended") \
    X(POSIX_SEQ_READS,           READ,    COUNT,  SUM,     FORWARD_READS,     "reads that began there or later") \
    X(POSIX_SEQ_WRITES,          WRITE,   COUNT,  SUM,     FORWARD_WRITES,    "writes that began there or later") \
    X(POSIX_RW_SWITCHES,         MAIN,    COUNT,  SUM,     NONE,              "changes between reading and writing") \
    X(POSIX_MEM_NOT_ALIGNED,     MAIN,    COUNT,  SUM,     NONE,              "calls with a buffer off MEM_ALIGNMENT") \
    X(POSIX_MEM_ALIGNMENT,       MAIN,    BYTES,  MAX,     NONE,              "alignment expected of buffers") \
    X(POSIX_FILE_NOT_ALIGNED,    MAIN,    COUNT,  SUM,     MISALIGNED,        "calls at an offset off FILE_ALIGNMENT") \
    X(POSIX_FILE_ALIGNMENT,      MAIN,    BYTES,  MAX,     ALIGNMENT,         "block size of the file system") \
    X(POSIX_MAX_READ_TIME_SIZE,  READ,    BYTES,  FOLLOWS, NONE,              "size of the slowest read") \
    X(POSIX_MAX_WRITE_TIME_SIZE, WRITE,   BYTES,  FOLLOWS, NONE,              "size of the slowest write") \
    SIZE_BIN_COUNTERS(X, POSIX_SIZE_READ, READ, SMALL_READS, MEDIUM_READS, "reads") \
    SIZE_BIN_COUNTERS(X, POSIX_SIZE_WRITE, WRITE, SMALL_WRITES, MEDIUM_WRITES, "writes") \
    TOP4_COUNTERS(X, POSIX, STRIDE, NONE, "gap between calls") \
    TOP4_COUNTERS(X, POSIX, ACCESS, COMMON_SIZES, "size of a call") \
    RANK_COUNTERS(X, POSIX) \
    TIMESTAMP_COUNTERS(X, POSIX) \
    TIMER_COUNTERS(X, POSIX) \
    RANK_TIME_COUNTERS(X, POSIX) \
    X(POSIX_TOP4_APPROXIMATE,    DERIVED, NUMBER, MAX,     NONE,              "1 if top-4 counts may be too low") \
    SHARING_COUNTERS(X, POSIX) \
    X(POSIX_MAPPED_BYTES_TOUCHED, RARE,   BYTES,  SUM,     BYTES_MAPPED,      "bytes of its mappings' pages that were present") \
    X(POSIX_RING_REQUESTS,       RARE,    COUNT,  SUM,     QUEUED_CALLS,      "reads and writes that went through io_uring") \
    X(POSIX_RING_DEPTH_SUM,      RARE,    COUNT,  SUM,     QUEUE_DEPTHS,      "their rings' depths as they were submitted, added up") \
    X(POSIX_RING_MAX_DEPTH,      RARE,    COUNT,  MAX,     NONE,              "the most reads and writes in flight at such a time") \
    X(POSIX_STEP_BACK_READS,     READ,    COUNT,  SUM,     STEP_BACK_READS,   "reads that began up to 64 KiB before the last ended") \
    X(POSIX_STEP_BACK_WRITES,    WRITE,   COUNT,  SUM,     STEP_BACK_WRITES,  "the same of writes") \
    X(POSIX_REREAD_TIME,         READ,    DURATION, SUM,   REREAD_TIME,       "time in reads after as many bytes as the highest offset") \
    X(POSIX_RENAMED_TO,          RARE,    ID,     MAX,     RENAMED_TO,        "record id of the name that it was given; 1 for several") \
    X(POSIX_RENAME_TIMESTAMP,    RARE,    TIME,   MAX,     LAST_RENAME,       "when it last was")
/* clang-format on */

STATS_DECLARE(posix_class, POSIX_COUNTERS);

enum { LONGEST_STEP_BACK = 64 << 10, RENAMED_TO_SEVERAL = 1 };

#endif
