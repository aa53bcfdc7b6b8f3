/* Files by directory: a tree of traffic_class with an entry for each component of a path.
 * The root's children are "/" and the first components of any other names, such as "<STDOUT>".
 * A directory that the program opened is both a file and the parent of others. */
#ifndef IOTREE_JOBLOG_ANALYSIS_DIRECTORIES_H
#define IOTREE_JOBLOG_ANALYSIS_DIRECTORIES_H

#include "base/buffer.h"
#include "base/id_table.h"
#include "stats/schema/roles.h"

/* The few counters in which files, directories and layers are compared. Their names, without the
 * prefix and in lower case, are keys of the document. */
/* clang-format off */
#define TRAFFIC_COUNTERS(X) \
    /* name                  part     unit      merge role           help */ \
    X(TRAFFIC_FILES,         DERIVED, COUNT,    SUM,  NONE,          "different names") \
    X(TRAFFIC_OPENS,         DERIVED, COUNT,    SUM,  OPENS,         "opens and copies of descriptors") \
    X(TRAFFIC_READS,         DERIVED, COUNT,    SUM,  READ_CALLS,    "read calls") \
    X(TRAFFIC_WRITES,        DERIVED, COUNT,    SUM,  WRITE_CALLS,   "write calls") \
    X(TRAFFIC_OTHER_CALLS,   DERIVED, COUNT,    SUM,  OTHER_CALLS,   "seeks, stats, syncs, maps and renames") \
    X(TRAFFIC_BYTES_READ,    DERIVED, BYTES,    SUM,  BYTES_READ,    "bytes read") \
    X(TRAFFIC_BYTES_WRITTEN, DERIVED, BYTES,    SUM,  BYTES_WRITTEN, "bytes written") \
    X(TRAFFIC_READ_TIME,     DERIVED, DURATION, SUM,  READ_TIME,     "time in reads, over all processes") \
    X(TRAFFIC_WRITE_TIME,    DERIVED, DURATION, SUM,  WRITE_TIME,    "the same in writes and syncs") \
    X(TRAFFIC_META_TIME,     DERIVED, DURATION, SUM,  META_TIME,     "the same in all other calls") \
    X(TRAFFIC_MAPS,          DERIVED, COUNT,    SUM,  MAPS,          "mappings") \
    X(TRAFFIC_BYTES_MAPPED,  DERIVED, BYTES,    SUM,  BYTES_MAPPED,  "bytes touched through them") \
    X(TRAFFIC_IO_TIME,       DERIVED, DURATION, SUM,  NONE,          "its part of the job's I/O time")
/* clang-format on */

STATS_DECLARE(traffic_class, TRAFFIC_COUNTERS);

/* Adds totals by role, and seconds of the job's I/O time, to a row of traffic_class. */
void traffic_add(uint64_t *traffic, const uint64_t *totals, double wall);

static inline uint64_t traffic_calls(const uint64_t *traffic)
{
    return traffic[TRAFFIC_OPENS] + traffic[TRAFFIC_READS] + traffic[TRAFFIC_WRITES] +
           traffic[TRAFFIC_OTHER_CALLS];
}

static inline uint64_t traffic_bytes(const uint64_t *traffic)
{
    return traffic[TRAFFIC_BYTES_READ] + traffic[TRAFFIC_BYTES_WRITTEN];
}

enum { BUSIEST_ROOM = 10 };

/* Those that took most time, in that order. Among equals, most bytes and then most calls. */
struct busiest {
    size_t count;
    struct busy_path {
        const struct stats_entry *entry;
        uint64_t traffic[TRAFFIC_COUNTERS_COUNT];
    } paths[BUSIEST_ROOM];
};

/* The entry of a path, added with its directories if need be, in a tree that has a root. NULL when
 * memory runs out. */
struct stats_entry *directories_find_or_add(struct stats_tree *tree, const char *path);

/* Makes each entry's row the total of itself and all that is under it. Call it once. */
void directories_roll_up(struct stats_entry *top);

/* Any other entry is a directory. */
static inline bool directories_is_file(const struct stats_entry *entry)
{
    return !entry->first_child && entry->values[TRAFFIC_FILES] > 0;
}

/* Of a tree that was rolled up. A directory is ranked without its subdirectories. The entries
 * that `left_out` has, by their addresses, count nowhere. */
void directories_rank(const struct stats_entry *top, const struct id_table *left_out,
                      struct busiest *files, struct busiest *directories);

/* Appends the part of an entry's path that is below `above`: all of it, for NULL or the root. */
void directories_add_path(struct buffer *out, const struct stats_entry *entry,
                          const struct stats_entry *above);

#endif
