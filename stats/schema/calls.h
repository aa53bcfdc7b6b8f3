/* What Darshan's records leave out: calls by their kind, failures, and how long calls take.
 *
 *   mount PATH, or system
 *     directory PATH         calls on its entries, and listings of it
 *       failure KIND ERRNO
 *     latencies PATH         the mount's path again
 *       latency KIND
 *   rank_spread              only where the ranks of an MPI job are added up
 */
#ifndef IOTREE_STATS_SCHEMA_CALLS_H
#define IOTREE_STATS_SCHEMA_CALLS_H

#include "stats/schema/roles.h"
#include "stats/tree.h"

/* clang-format off */
#define METADATA_KINDS(K, X) \
    /*    name       word         which calls */ \
    K(X, OPEN,      "open",      "opens") \
    K(X, CLOSE,     "close",     "closes") \
    K(X, STAT,      "stat",      "stats of files and of file systems") \
    K(X, ACCESS,    "access",    "tests of access") \
    K(X, LISTING,   "listing",   "listings of this directory") \
    K(X, MKDIR,     "mkdir",     "new directories and special files") \
    K(X, UNLINK,    "unlink",    "removals of files and directories") \
    K(X, RENAME,    "rename",    "renames") \
    K(X, TRUNCATE,  "truncate",  "truncations") \
    K(X, FALLOCATE, "fallocate", "reservations of space") \
    K(X, READLINK,  "readlink",  "readings of links, also by realpath") \
    K(X, LOCK,      "lock",      "file locks") \
    K(X, SYNC,      "sync",      "syncs") \
    K(X, LINK,      "link",      "new links") \
    K(X, ATTRIBUTE, "attribute", "changes of modes, owners, times and extended attributes") \
    K(X, GETXATTR,  "getxattr",  "readings and listings of extended attributes")

#define METADATA_KIND_COUNTERS(X, name, word, calls) \
    X(DIRECTORY_##name##_CALLS, MAIN, COUNT,    SUM, NONE, calls ", failed ones too") \
    X(DIRECTORY_##name##_TIME,  MAIN, DURATION, SUM, NONE, "time in them, summed over threads")

#define DIRECTORY_COUNTERS(X) \
    METADATA_KINDS(METADATA_KIND_COUNTERS, X) \
    X(DIRECTORY_LISTED_ENTRIES,  MAIN, COUNT,    SUM, NONE, "names that its listings gave") \
    X(DIRECTORY_UNRECORDED_TIME, MAIN, DURATION, SUM, NONE, "the part of all those times that no file's record has")

#define FAILURE_COUNTERS(X) \
    X(FAILURE_CALLS, MAIN, COUNT,    SUM, NONE, "calls of this kind that failed with this error") \
    X(FAILURE_TIME,  MAIN, DURATION, SUM, NONE, "time in them")

#define RANK_SPREAD_COUNTERS(X) \
    X(SPREAD_SLOWEST_RANK_TIME, MAIN, DURATION, MAX, NONE, "the most DIRECTORY_UNRECORDED_TIME of one rank, over its mounts")

#define LATENCY_BIN(X, ns) X(LATENCY_UNDER_##ns##_NS, MAIN, COUNT, SUM, NONE, "")
#define FOUR_LATENCY_BINS(X, a, b, c, d) LATENCY_BIN(X, a) LATENCY_BIN(X, b) LATENCY_BIN(X, c) LATENCY_BIN(X, d)

/* The bins of stats/histogram.h. */
#define LATENCY_COUNTERS(X) \
    FOUR_LATENCY_BINS(X, 64, 96, 128, 192) \
    FOUR_LATENCY_BINS(X, 256, 384, 512, 768) \
    FOUR_LATENCY_BINS(X, 1024, 1536, 2048, 3072) \
    FOUR_LATENCY_BINS(X, 4096, 6144, 8192, 12288) \
    FOUR_LATENCY_BINS(X, 16384, 24576, 32768, 49152) \
    FOUR_LATENCY_BINS(X, 65536, 98304, 131072, 196608) \
    FOUR_LATENCY_BINS(X, 262144, 393216, 524288, 786432) \
    FOUR_LATENCY_BINS(X, 1048576, 1572864, 2097152, 3145728) \
    FOUR_LATENCY_BINS(X, 4194304, 6291456, 8388608, 12582912) \
    FOUR_LATENCY_BINS(X, 16777216, 25165824, 33554432, 50331648) \
    FOUR_LATENCY_BINS(X, 67108864, 100663296, 134217728, 201326592) \
    FOUR_LATENCY_BINS(X, 268435456, 402653184, 536870912, 805306368) \
    FOUR_LATENCY_BINS(X, 1073741824, 1610612736, 2147483648, 3221225472) \
    FOUR_LATENCY_BINS(X, 4294967296, 6442450944, 8589934592, 12884901888) \
    FOUR_LATENCY_BINS(X, 17179869184, 25769803776, 34359738368, 51539607552) \
    LATENCY_BIN(X, 68719476736) LATENCY_BIN(X, 103079215104) LATENCY_BIN(X, 137438953472) \
    X(LATENCY_LONGER, MAIN, COUNT,    SUM, NONE, "") \
    X(LATENCY_MAX,    MAIN, DURATION, MAX, NONE, "the slowest call")
/* clang-format on */

#define METADATA_KIND_CONSTANT(X, name, word, calls) CALL_##name,

/* Reads and writes have failures and latencies, but are no directory's calls. */
enum call_kind {
    METADATA_KINDS(METADATA_KIND_CONSTANT, ) CALL_READ,
    CALL_WRITE,
    CALL_KINDS,
    METADATA_KIND_COUNT = CALL_READ
};

extern const char *const call_kind_words[CALL_KINDS];

STATS_DECLARE(directory_class, DIRECTORY_COUNTERS);
STATS_DECLARE(failure_class, FAILURE_COUNTERS);
STATS_DECLARE(latency_class, LATENCY_COUNTERS);
STATS_DECLARE(rank_spread_class, RANK_SPREAD_COUNTERS);

/* It has no counters. */
extern const struct stats_class latencies_class;

/* Of all mounts' directories under `top`. */
uint64_t calls_unrecorded_time(const struct stats_entry *top);

/* Gives one rank's root or phase its rank_spread, before ranks are merged. False without memory. */
bool calls_add_rank_spread(struct stats_tree *tree, struct stats_entry *top);

/* A metadata kind's counter of calls. That of their time comes next. */
static inline unsigned directory_calls_of(enum call_kind kind)
{
    return DIRECTORY_OPEN_CALLS + 2 * kind;
}

#endif
