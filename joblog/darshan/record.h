/* One file's counters for one rank, as a log stores them. Uses neither malloc nor stdio. */
#ifndef IOTREE_JOBLOG_DARSHAN_RECORD_H
#define IOTREE_JOBLOG_DARSHAN_RECORD_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/hash.h"
#include "joblog/darshan/module.h"
#include "stats/schema/ranks.h"

union column {
    int64_t integer;
    double real;
};

/* Columns have the indices of the module's class. Times are seconds; -1 is "not measured". */
struct record {
    const struct module *module;
    uint64_t id;
    int64_t rank;
    const void *tail; /* borrowed: what follows the columns (joblog/darshan/tail.h) */
    size_t tail_size;
    const uint64_t *threads; /* borrowed: each traced call's, or NULL. They are never encoded */
    union column columns[LAYER_MOST_COUNTERS];
};

/* The bytes that each of a module's records takes before its tail. */
size_t record_size(const struct module *module);

/* Stands for an id and a rank together, in a table. */
static inline uint64_t record_key(uint64_t id, int64_t rank)
{
    return hash_bytes(id, (const char *)&rank, sizeof rank);
}

/* A moment as a log stores it; and stored seconds as nanoseconds, or 0 if they make no sense. */
double record_seconds_since(uint64_t start_unix_ns, uint64_t unix_ns);
uint64_t record_ns_of(double seconds);

/* Sets the columns from a row of the module's class, and an empty tail. Timestamps count from
 * `start_unix_ns`. */
void record_from_row(struct record *record, const uint64_t *row, uint64_t start_unix_ns);

/* One column in the unit of its counter again; 0 if it was not measured. */
uint64_t record_value(const struct record *record, uint32_t column, uint64_t start_unix_ns);

/* All the columns so, and zeros for the rest of the class. */
void record_to_row(const struct record *record, uint64_t *row, uint64_t start_unix_ns);

/* In the module's `version`, and in this machine's byte order. */
void record_encode(const struct record *record, struct buffer *out);

/* Only what every record starts with. */
void record_encode_head(uint64_t id, int64_t rank, struct buffer *out);

/* The reverse of record_encode; the tail stays in the cursor's bytes, which are aligned to 8. The
 * caller checks `in->overrun`. */
void record_decode(struct cursor *in, const struct module *module, struct record *record);

static inline bool row_is_zero(const uint64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (values[i])
            return false;
    return true;
}

#endif
