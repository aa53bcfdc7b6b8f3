/* Arrays inside a file: HDF5's datasets and PnetCDF's variables. Each has a record named
 * FILE:OBJECT under its file's mount, and folds as that file does. Any thread may call these. */
#ifndef IOTREE_IO_PROBES_FILES_OBJECT_H
#define IOTREE_IO_PROBES_FILES_OBJECT_H

#include "io_probes/files/record.h"
#include "io_probes/stacks/sampler.h"

enum { SHAPE_DIMENSIONS = 5 };

/* What is known of an open array or file. Of a file only the first two are set. */
struct object {
    struct stats_node *node;
    uint64_t stamp;
    uint64_t file_id;
    uint64_t dimensions;
    uint64_t points;
    uint64_t element_size;

    uint64_t chunk[SHAPE_DIMENSIONS]; /* HDF5's */
    uint64_t opening;                 /* HDF5's: which opening of its file this is */
    bool is_dataset;
    bool is_nameless;

    bool has_records; /* PnetCDF's */
};

/* A read or write. Its first three fields are a tuple of the top-4 table. */
struct object_access {
    uint64_t bytes;
    uint64_t lengths[SHAPE_DIMENSIONS];
    uint64_t strides[SHAPE_DIMENSIONS];
    enum direction direction;
    uint64_t start;
    uint64_t end;
};

/* Where a layer keeps the counters that both have. Pairs are by direction. */
struct object_places {
    unsigned dimensions; /* the points and the size of an element follow */
    unsigned file_id;
    unsigned switches;
    unsigned shapes;
    unsigned bytes[2];
    unsigned bins[2];
    unsigned time[2];
    unsigned first_start[2];
    unsigned last_end[2];
    unsigned longest[2];
    unsigned longest_size[2];
};

#define OBJECT_PLACES(P, first_fact)                                                    \
    {                                                                                   \
        .dimensions = first_fact##_AT, .file_id = P##_FILE_REC_ID_AT,                   \
        .switches = P##_RW_SWITCHES_AT, .shapes = P##_ACCESS1_ACCESS_AT,                \
        .bytes = {P##_BYTES_READ_AT, P##_BYTES_WRITTEN_AT},                             \
        .bins = {P##_SIZE_READ_AGG_0_100_AT, P##_SIZE_WRITE_AGG_0_100_AT},              \
        .time = {P##_F_READ_TIME_AT, P##_F_WRITE_TIME_AT},                              \
        .first_start = {P##_F_READ_START_TIMESTAMP_AT, P##_F_WRITE_START_TIMESTAMP_AT}, \
        .last_end = {P##_F_READ_END_TIMESTAMP_AT, P##_F_WRITE_END_TIMESTAMP_AT},        \
        .longest = {P##_F_MAX_READ_TIME_AT, P##_F_MAX_WRITE_TIME_AT},                   \
        .longest_size = {P##_MAX_READ_TIME_SIZE_AT, P##_MAX_WRITE_TIME_SIZE_AT},        \
    }

/* Both give an object its record, and give false if it is not to be counted. */
bool object_name_file(struct object *file, enum layer_id layer, const char *path);
bool object_name_array(struct object *array, enum layer_id layer, const struct object *file,
                       const char *name);

/* As record_update_begin. It also notes an array's facts, which each epoch's record needs anew. */
bool object_update_begin(struct stats_update *update, const struct object *array,
                         const struct object_places *places);

/* Counts an access's bytes, shape and time. If it gives true, its direction's part is ready. */
bool object_add_access(struct stats_update *update, const struct object_places *places,
                       const struct object_access *access);

/* Gives an access to one of `count` arrays an equal share of their call's time. */
static inline void object_share_time(struct object_access *access, uint64_t start, uint64_t end,
                                     size_t index, size_t count)
{
    uint64_t ticks = end > start ? end - start : 0;

    access->start = start + ticks * index / count;
    access->end = start + ticks * (index + 1) / count;
}

/* A table finds an object by the id that its library gave it. A search takes
 * no lock. It finds nothing that was entered before a fork or is being changed, so a caller must be
 * able to ask the library again. */

struct object_key {
    const void *owner; /* whatever keeps equal ids apart; not NULL */
    uint64_t words[2];
};

bool object_find(struct object_key key, struct object *found);

/* Replaces any entry of that key. Without memory it does nothing. */
void object_enter(struct object_key key, const struct object *object);

void object_forget(struct object_key key);

#endif
