/* What a counter means, whichever layer has it. Readers ask for a role and never for a name or an
 * index, so a new counter or layer reaches every output by its table alone.
 *
 * Roles are not stored. A class that was read from a spool, dump or log has none, and its counters
 * are matched by name with those of this release. Nothing here calls malloc. */
#ifndef IOTREE_STATS_SCHEMA_ROLES_H
#define IOTREE_STATS_SCHEMA_ROLES_H

#include "stats/table.h"
#include "stats/tree.h"

/* Each role of reading is followed by that of writing, and each of the fastest rank by that of the
 * slowest. */
enum role {
    ROLE_OPENS = ROLE_NONE + 1,
    ROLE_READ_CALLS,
    ROLE_WRITE_CALLS,
    ROLE_OTHER_CALLS,
    ROLE_BYTES_READ,
    ROLE_BYTES_WRITTEN,
    ROLE_READ_TIME,
    ROLE_WRITE_TIME,
    ROLE_META_TIME,

    /* These are also added to the wider role that their comment names. */
    ROLE_COLLECTIVE_READS,  /* READ_CALLS */
    ROLE_COLLECTIVE_WRITES, /* WRITE_CALLS */
    ROLE_SEEKS,             /* OTHER_CALLS, as are the next four */
    ROLE_STATS,
    ROLE_SYNCS, /* of a stream or a library, its flushes */
    ROLE_MAPS,
    ROLE_RENAMES,

    /* These tell more about calls that another counter has counted. */
    ROLE_COPIES,      /* opens that only copied a descriptor */
    ROLE_SMALL_READS, /* of up to 10 KiB */
    ROLE_SMALL_WRITES,
    ROLE_MEDIUM_READS, /* of over that, up to 100 KiB */
    ROLE_MEDIUM_WRITES,
    ROLE_FORWARD_READS, /* that began where the last ended, or later */
    ROLE_FORWARD_WRITES,
    ROLE_CONSECUTIVE_READS, /* that began just there */
    ROLE_CONSECUTIVE_WRITES,
    ROLE_STEP_BACK_READS, /* that began a little earlier */
    ROLE_STEP_BACK_WRITES,
    ROLE_QUEUED_CALLS, /* reads and writes that were submitted to a queue */
    ROLE_QUEUE_DEPTHS, /* how many were in flight as each was, added up */
    ROLE_MISALIGNED,
    ROLE_BYTES_MAPPED, /* that were touched through the mappings */

    /* These keep the largest value. */
    ROLE_LAST_BYTE_READ,
    ROLE_LAST_BYTE_WRITTEN,
    ROLE_ALIGNMENT,

    /* A class has one counter at most with each of the rest, and roles_add_row leaves them out. */
    TOTALLED_ROLES,
    ROLE_PARTS_READ = TOTALLED_ROLES, /* bytes that the rows of its variables count again */
    ROLE_PARTS_WRITTEN,
    ROLE_COMMON_SIZES,   /* starts the top-4 table of the calls' sizes */
    ROLE_FILE_ID,        /* the record id of the file that holds a dataset or variable */
    ROLE_DIMENSIONS,     /* of an array; its number of elements and their size follow */
    ROLE_CHUNK_SHAPE,    /* starts the lengths of its chunks, from the fastest dimension on */
    ROLE_SHORTEST_CALLS, /* starts the time of the shortest call in each bin of sizes */
    ROLE_REREAD_TIME,    /* the part of READ_TIME after the first pass over the file */
    ROLE_RENAMED_TO,
    ROLE_LAST_RENAME,
    ROLE_LAST_OPEN,
    ROLE_FIRST_READ, /* when that began */
    ROLE_FIRST_WRITE,
    ROLE_LAST_READ, /* when that ended */
    ROLE_LAST_WRITE,
    ROLE_FASTEST_RANK,
    ROLE_SLOWEST_RANK,
    ROLE_FASTEST_BYTES,
    ROLE_SLOWEST_BYTES,
    ROLE_FASTEST_TIME,
    ROLE_SLOWEST_TIME,
    ROLE_TIME_VARIANCE,
    ROLE_BYTES_VARIANCE,
    ROLE_SHARED_RANKS,
    ROLE_READING_RANKS,
    ROLE_WRITING_RANKS,
    ROLES
};

/* For each role, the index of a class's first counter that has it, or -1. */
struct role_columns {
    const struct stats_class *cls;
    int16_t of[ROLES];
};

struct role_columns role_columns_of(const struct stats_class *cls);

/* 0 if the row's class has no counter with the role. */
static inline uint64_t role_get(const struct role_columns *columns, const uint64_t *row,
                                enum role role)
{
    return columns->of[role] < 0 ? 0 : row[columns->of[role]];
}

/* Does nothing if the row's class has no counter with the role. */
static inline void role_set(const struct role_columns *columns, uint64_t *row, enum role role,
                            uint64_t value)
{
    if (columns->of[role] >= 0)
        row[columns->of[role]] = value;
}

/* These add to `totals`, which has TOTALLED_ROLES values: one counter's value; a whole row; other
 * totals. */
void roles_add(uint64_t *totals, const struct stats_counter *counter, uint64_t value);
void roles_add_row(uint64_t *totals, const struct stats_class *cls, const uint64_t *row);
void roles_add_totals(uint64_t *totals, const uint64_t *more);

/* The same for an entry that any release wrote, as a row of `cls`. The entry may be NULL. */
void roles_add_entry(uint64_t *totals, const struct stats_class *cls,
                     const struct stats_entry *entry);

/* Sets each counter of a row that has a totalled role to that role's total. */
void roles_fill_row(const uint64_t *totals, const struct stats_class *cls, uint64_t *row);

static inline uint64_t roles_calls(const uint64_t *totals)
{
    return totals[ROLE_OPENS] + totals[ROLE_READ_CALLS] + totals[ROLE_WRITE_CALLS] +
           totals[ROLE_OTHER_CALLS];
}

static inline uint64_t roles_collective_calls(const uint64_t *totals)
{
    return totals[ROLE_COLLECTIVE_READS] + totals[ROLE_COLLECTIVE_WRITES];
}

static inline uint64_t roles_bytes(const uint64_t *totals)
{
    return totals[ROLE_BYTES_READ] + totals[ROLE_BYTES_WRITTEN];
}

static inline uint64_t roles_ns(const uint64_t *totals)
{
    return totals[ROLE_READ_TIME] + totals[ROLE_WRITE_TIME] + totals[ROLE_META_TIME];
}

#endif
