/* Darshan's modules, which config/layer_list.h lists, and their records: one file's counters for
 * one rank, as a log stores them. Uses neither malloc nor stdio. */
#ifndef IOTREE_JOBLOG_DARSHAN_RECORD_H
#define IOTREE_JOBLOG_DARSHAN_RECORD_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/hash.h"
#include "stats/schema/layers.h"
#include "stats/schema/lustre.h"
#include "stats/schema/ranks.h"

/* A row of `cls` is the integer columns, the floating ones, any file id, and then counters that
 * only the trailer holds. */
struct module {
    const char *name;
    const struct stats_class *cls; /* NULL if its records have no columns */
    uint32_t version;              /* what we write, and what other versions are converted to */
    uint32_t integers;
    uint32_t reals;
    bool has_file_id; /* its last column is the record id of the file that it is a part of */
    uint32_t newest;  /* we read versions 1 to this; 0 if we only know its name */
};

/* By id. */
extern const struct module modules[MODULE_IDS];

static inline unsigned module_id(const struct module *module)
{
    return (unsigned)(module - modules);
}

static inline uint32_t module_columns(const struct module *module)
{
    return module->integers + module->reals + module->has_file_id;
}

static inline bool module_column_is_real(const struct module *module, uint32_t column)
{
    return column >= module->integers && column < module->integers + module->reals;
}

static inline bool module_is_trace(const struct module *module)
{
    return module == &modules[MODULE_DXT_POSIX] || module == &modules[MODULE_DXT_MPIIO];
}

/* The layer whose calls a DXT module holds, and the reverse; NULL if there is none. */
const struct module *module_traced_by(const struct module *trace);
const struct module *module_trace_of(const struct module *layer);

/* The module whose class has the name of the entry's, or NULL. */
const struct module *module_of_entry(const struct stats_entry *entry);

union column {
    int64_t integer;
    double real;
};

/* Columns have the indices of the module's class. Times are seconds; -1 is "not measured". */
struct record {
    const struct module *module;
    uint64_t id;
    int64_t rank;
    const void *tail; /* borrowed: what follows the columns */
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

/* Some modules' records have a tail after their columns, which is in this machine's byte order.
 * MDHIM's is an int64_t for each server, and at least one. */
enum { UUID_SIZE = 16, TRACE_HOST_ROOM = 64 };

/* DFS's tail ends before `object`. */
struct daos_tail {
    uint8_t pool[UUID_SIZE];
    uint8_t container[UUID_SIZE];
    uint64_t object[2]; /* the high word first */
};

struct lustre_tail {
    int64_t component_count;
    int64_t target_count;
    struct lustre_component components[]; /* and then the targets */
};

/* A HEATMAP record's name is this and the name of its entry (stats/schema/heatmap.h). */
#define HEATMAP_NAME_PREFIX "heatmap:"

struct heatmap_tail {
    double bin_seconds;
    int64_t bins;
    uint64_t unused[2];
    int64_t bytes[]; /* written in each bin, and then read in each */
};

struct trace_segment {
    int64_t offset;
    int64_t length;
    double start;
    double end;
};

struct trace_tail {
    int64_t is_shared;
    char host[TRACE_HOST_ROOM]; /* may lack its NUL */
    int64_t writes;
    int64_t reads;
    struct trace_segment segments[]; /* the writes first */
};

/* The ids of the storage targets: STRIPE_COUNT for each component in turn. */
static inline const int64_t *lustre_targets(const struct lustre_tail *layout)
{
    return (const int64_t *)(layout->components + layout->component_count);
}

/* Whether IOTREE_DXT_SEGMENT=40 asks for traces as Darshan shows them after release 3.5.0: with
 * each segment's thread. */
bool trace_threads_are_wanted(void);

/* This much of a tail is enough to tell its size. */
enum { TAIL_HEAD_ROOM = sizeof(struct trace_tail) };

/* The size of the tail of the stored record that the cursor is at, as that record claims it. */
uint64_t tail_size(const struct module *module, uint32_t version, struct cursor record);

#endif
