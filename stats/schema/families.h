/* Runs of table lines that several I/O layers share. `P` is the layer's prefix. */
#ifndef IOTREE_STATS_SCHEMA_FAMILIES_H
#define IOTREE_STATS_SCHEMA_FAMILIES_H

#include "stats/schema/roles.h"

enum { SIZE_BINS = 10 };

/* clang-format off */
#define SIZE_BIN_COUNTERS(X, P, part, small, medium, calls) \
    X(P##_0_100,    part, COUNT, SUM, small,  calls " of up to 100 bytes") \
    X(P##_100_1K,   part, COUNT, SUM, small,  calls " of over 100 bytes, up to 1 KiB") \
    X(P##_1K_10K,   part, COUNT, SUM, small,  calls " of over 1 KiB, up to 10 KiB") \
    X(P##_10K_100K, part, COUNT, SUM, medium, calls " of over 10 KiB, up to 100 KiB") \
    X(P##_100K_1M,  part, COUNT, SUM, NONE,   calls " of over 100 KiB, up to 1 MiB") \
    X(P##_1M_4M,    part, COUNT, SUM, NONE,   calls " of over 1 MiB, up to 4 MiB") \
    X(P##_4M_10M,   part, COUNT, SUM, NONE,   calls " of over 4 MiB, up to 10 MiB") \
    X(P##_10M_100M, part, COUNT, SUM, NONE,   calls " of over 10 MiB, up to 100 MiB") \
    X(P##_100M_1G,  part, COUNT, SUM, NONE,   calls " of over 100 MiB, up to 1 GiB") \
    X(P##_1G_PLUS,  part, COUNT, SUM, NONE,   calls " of over 1 GiB")

#define TOP4_COUNTERS(X, P, V, role, what) \
    X(P##_##V##1_##V,   TOP4,    BYTES, TOP4(P##_TOP4_APPROXIMATE), role, "most common " what) \
    X(P##_##V##2_##V,   DERIVED, BYTES, FOLLOWS, NONE, "second most common " what) \
    X(P##_##V##3_##V,   DERIVED, BYTES, FOLLOWS, NONE, "third most common " what) \
    X(P##_##V##4_##V,   DERIVED, BYTES, FOLLOWS, NONE, "fourth most common " what) \
    X(P##_##V##1_COUNT, DERIVED, COUNT, FOLLOWS, NONE, "how often the first occurred") \
    X(P##_##V##2_COUNT, DERIVED, COUNT, FOLLOWS, NONE, "how often the second occurred") \
    X(P##_##V##3_COUNT, DERIVED, COUNT, FOLLOWS, NONE, "how often the third occurred") \
    X(P##_##V##4_COUNT, DERIVED, COUNT, FOLLOWS, NONE, "how often the fourth occurred")

#define VOLUME_COUNTERS(X, P) \
    X(P##_BYTES_READ,    READ,  BYTES, SUM, BYTES_READ,    "bytes read") \
    X(P##_BYTES_WRITTEN, WRITE, BYTES, SUM, BYTES_WRITTEN, "bytes written") \
    X(P##_RW_SWITCHES,   MAIN,  COUNT, SUM, NONE,          "changes between reading and writing")

/* `AGG` is the suffix of the bins' names, if they have one. */
#define CALL_SIZE_COUNTERS(X, P, AGG) \
    X(P##_MAX_READ_TIME_SIZE,  READ,  BYTES, FOLLOWS, NONE, "size of the slowest read") \
    X(P##_MAX_WRITE_TIME_SIZE, WRITE, BYTES, FOLLOWS, NONE, "size of the slowest write") \
    SIZE_BIN_COUNTERS(X, P##_SIZE_READ##AGG, READ, SMALL_READS, MEDIUM_READS, "reads") \
    SIZE_BIN_COUNTERS(X, P##_SIZE_WRITE##AGG, WRITE, SMALL_WRITES, MEDIUM_WRITES, "writes")

#define DIMENSION_COUNTERS(X, P, part, merge, role, what) \
    X(P##_D1, part, COUNT, merge, role, what " in dimension 1") \
    X(P##_D2, part, COUNT, merge, NONE, what " in dimension 2") \
    X(P##_D3, part, COUNT, merge, NONE, what " in dimension 3") \
    X(P##_D4, part, COUNT, merge, NONE, what " in dimension 4") \
    X(P##_D5, part, COUNT, merge, NONE, what " in dimension 5")

#define SHAPE_COUNTERS(X, P, part, merge, role, which) \
    X(P##_ACCESS, part, BYTES, merge, role, "size of the " which " selection") \
    DIMENSION_COUNTERS(X, P##_LENGTH, DERIVED, FOLLOWS, NONE, "its length") \
    DIMENSION_COUNTERS(X, P##_STRIDE, DERIVED, FOLLOWS, NONE, "its stride")

/* A top-4 table of selections from an array, each of 11 values. */
#define TOP4_SHAPE_COUNTERS(X, P) \
    SHAPE_COUNTERS(X, P##_ACCESS1, TOP4, TOP4_TUPLES(P##_TOP4_APPROXIMATE), COMMON_SIZES, "most common") \
    SHAPE_COUNTERS(X, P##_ACCESS2, DERIVED, FOLLOWS, NONE, "second most common") \
    SHAPE_COUNTERS(X, P##_ACCESS3, DERIVED, FOLLOWS, NONE, "third most common") \
    SHAPE_COUNTERS(X, P##_ACCESS4, DERIVED, FOLLOWS, NONE, "fourth most common") \
    X(P##_ACCESS1_COUNT, DERIVED, COUNT, FOLLOWS, NONE, "how often the first occurred") \
    X(P##_ACCESS2_COUNT, DERIVED, COUNT, FOLLOWS, NONE, "how often the second occurred") \
    X(P##_ACCESS3_COUNT, DERIVED, COUNT, FOLLOWS, NONE, "how often the third occurred") \
    X(P##_ACCESS4_COUNT, DERIVED, COUNT, FOLLOWS, NONE, "how often the fourth occurred")

#define RANK_COUNTERS(X, P) \
    X(P##_FASTEST_RANK,       DERIVED, NUMBER, FOLLOWS, FASTEST_RANK,  "of a shared file, the rank with least I/O time") \
    X(P##_FASTEST_RANK_BYTES, DERIVED, BYTES,  FOLLOWS, FASTEST_BYTES, "bytes that it moved") \
    X(P##_SLOWEST_RANK,       DERIVED, NUMBER, FOLLOWS, SLOWEST_RANK,  "the rank with most I/O time") \
    X(P##_SLOWEST_RANK_BYTES, DERIVED, BYTES,  FOLLOWS, SLOWEST_BYTES, "bytes that it moved")

#define EXTREME_RANK_TIME_COUNTERS(X, P) \
    X(P##_F_FASTEST_RANK_TIME,   DERIVED, DURATION, ARG_MIN(P##_FASTEST_RANK, 2), FASTEST_TIME, "I/O time of the fastest rank") \
    X(P##_F_SLOWEST_RANK_TIME,   DERIVED, DURATION, ARG_MAX(P##_SLOWEST_RANK, 2), SLOWEST_TIME, "I/O time of the slowest rank")

#define RANK_TIME_COUNTERS(X, P) \
    EXTREME_RANK_TIME_COUNTERS(X, P) \
    X(P##_F_VARIANCE_RANK_TIME,  DERIVED, REAL,     FOLLOWS, TIME_VARIANCE,  "variance of the ranks' I/O times") \
    X(P##_F_VARIANCE_RANK_BYTES, DERIVED, REAL,     FOLLOWS, BYTES_VARIANCE, "variance of the ranks' bytes")

#define SHARING_COUNTERS(X, P) \
    X(P##_SHARED_RANKS,  DERIVED, COUNT, SUM, SHARED_RANKS,  "ranks merged into a shared record") \
    X(P##_READING_RANKS, DERIVED, COUNT, SUM, READING_RANKS, "those of them that read anything") \
    X(P##_WRITING_RANKS, DERIVED, COUNT, SUM, WRITING_RANKS, "those that wrote anything")

#define TIMESTAMP_COUNTERS(X, P) \
    X(P##_F_OPEN_START_TIMESTAMP,  MAIN,  TIME, MIN_NONZERO, NONE, "when the first open began") \
    X(P##_F_READ_START_TIMESTAMP,  READ,  TIME, MIN_NONZERO, FIRST_READ, "when the first read began") \
    X(P##_F_WRITE_START_TIMESTAMP, WRITE, TIME, MIN_NONZERO, FIRST_WRITE, "when the first write began") \
    X(P##_F_CLOSE_START_TIMESTAMP, MAIN,  TIME, MIN_NONZERO, NONE, "when the first close began") \
    X(P##_F_OPEN_END_TIMESTAMP,    MAIN,  TIME, MAX,         LAST_OPEN, "when the last open ended") \
    X(P##_F_READ_END_TIMESTAMP,    READ,  TIME, MAX,         LAST_READ, "when the last read ended") \
    X(P##_F_WRITE_END_TIMESTAMP,   WRITE, TIME, MAX,         LAST_WRITE, "when the last write ended") \
    X(P##_F_CLOSE_END_TIMESTAMP,   MAIN,  TIME, MAX,         NONE, "when the last close ended")

#define TIMER_COUNTERS(X, P) \
    X(P##_F_READ_TIME,      READ,  DURATION, SUM, READ_TIME,  "time in reads; overlapping calls count once") \
    X(P##_F_WRITE_TIME,     WRITE, DURATION, SUM, WRITE_TIME, "time in writes and syncs") \
    X(P##_F_META_TIME,      MAIN,  DURATION, SUM, META_TIME,  "time in all other calls") \
    X(P##_F_MAX_READ_TIME,  READ,  DURATION, ARG_MAX(P##_MAX_READ_TIME_SIZE, 1),  NONE,       "the slowest read") \
    X(P##_F_MAX_WRITE_TIME, WRITE, DURATION, ARG_MAX(P##_MAX_WRITE_TIME_SIZE, 1), NONE,       "the slowest write")
/* clang-format on */

/* Which of the SIZE_BINS a call of `bytes` belongs to. */
static inline unsigned size_bin(uint64_t bytes)
{
    static const uint64_t largest[SIZE_BINS] = {100,     1 << 10,   10 << 10, 100 << 10,
                                                1 << 20, 4 << 20,   10 << 20, 100 << 20,
                                                1 << 30, UINT64_MAX};
    unsigned bin = 0;

    while (bytes > largest[bin])
        bin++;
    return bin;
}

#endif
