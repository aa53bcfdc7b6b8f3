/* Where in its program a process spent its time in calls: a tree of sampled stacks.
 *
 *   stacks
 *     frame FIELDS          the outermost that was kept
 *       frame FIELDS        what it called, and so on
 *         sample FIELDS     a kind of call that the innermost frame made, and on what
 *
 * A name is its fields with a newline between each two. The probes know a native frame only by its
 * address, and joblog/names/ gives it a function, a file and a line as the log is written. */
#ifndef IOTREE_STATS_SCHEMA_STACKS_H
#define IOTREE_STATS_SCHEMA_STACKS_H

#include "base/hash.h"
#include "stats/schema/calls.h"

/* A Python frame has only the first three. Numbers are decimal. */
enum frame_field {
    FRAME_FUNCTION,
    FRAME_FILE,
    FRAME_LINE,
    FRAME_OBJECT, /* the path of the program or library */
    FRAME_OFFSET, /* of a byte of the call instruction, as the object's own tables count */
    FRAME_MARK,   /* of the object; empty once the frame has been named */
    FRAME_FIELDS
};

enum sample_field {
    SAMPLE_KIND,   /* one of sample_kind_word */
    SAMPLE_DETAIL, /* the size bin of a read or write, SAMPLE_MISSING, or nothing */
    SAMPLE_PLACE,  /* the name of a record, of a directory or of a system prefix */
    SAMPLE_FIELDS
};

/* The call found no such name. */
#define SAMPLE_MISSING "missing"

/* These go on from enum call_kind. A library's time is without that of the calls beneath it. A
 * mapping has no time, and only tells where a file's page faults come from. */
enum { CALL_SEEK = CALL_KINDS, CALL_LIBRARY, CALL_MAP, SAMPLE_KINDS };

/* clang-format off */
#define STACKS_COUNTERS(X) \
    /* name              part  unit      merge role  help */ \
    X(STACKS_TAKEN,      MAIN, COUNT,    SUM,  NONE, "stacks that were taken") \
    X(STACKS_OWN_TIME,   MAIN, DURATION, SUM,  NONE, "time spent in taking them") \
    X(STACKS_BYTES,      MAIN, BYTES,    SUM,  NONE, "memory that they use") \
    X(STACKS_LOST_TIME,  MAIN, DURATION, SUM,  NONE, "time in calls whose stacks found no room")

#define SAMPLE_COUNTERS(X) \
    X(SAMPLE_TIME,       MAIN, DURATION, SUM,  NONE, "time in calls that it stands for, summed over threads") \
    X(SAMPLE_MAIN_TIME,  MAIN, DURATION, SUM,  NONE, "the part of that of main threads") \
    X(SAMPLE_COUNT,      MAIN, COUNT,    SUM,  NONE, "how often it was taken")
/* clang-format on */

STATS_DECLARE(stacks_class, STACKS_COUNTERS);
STATS_DECLARE(sample_class, SAMPLE_COUNTERS);

/* It has no counters. */
extern const struct stats_class frame_class;

const char *sample_kind_word(unsigned kind);

/* Cuts a copy of a name into `count` fields. Those that it lacks are empty, and the last has all
 * the rest. */
void stacks_split_name(char *name, const char **fields, unsigned count);

/* An object's first bytes hold its headers and its build id. Their hash tells whether the file is
 * still the one that was loaded. */
enum { OBJECT_MARKED_BYTES = 1024 };

static inline uint64_t object_mark(const void *first_bytes)
{
    return hash_bytes(0, first_bytes, OBJECT_MARKED_BYTES);
}

#endif
