/* The datasets of HDF5 and the variables of PnetCDF, each added up over ranks. */
#ifndef IOTREE_JOBLOG_ANALYSIS_DATASETS_H
#define IOTREE_JOBLOG_ANALYSIS_DATASETS_H

#include "joblog/analysis/usage.h"

enum { SHAPE_ROOM = 5 };

/* Lengths from the slowest dimension on. Of more dimensions, a log keeps the fastest. */
struct shape {
    size_t count;
    uint64_t lengths[SHAPE_ROOM];
};

struct dataset {
    const char *name; /* within its file */
    const struct file *file;
    enum layer_id layer;
    uint64_t totals[TOTALLED_ROLES];
    uint64_t size; /* in bytes, before any filter */
    struct shape chunk;
    struct shape access; /* of the commonest selection, if that is a block */
    uint64_t access_bytes;
    uint64_t access_count;
};

/* Takes a row of a dataset that usage_add_row has had. False when memory runs out. */
bool datasets_add_row(struct usage *usage, const struct job_row *row, const uint64_t *totals,
                      const struct role_columns *columns);

/* That of the rows with this id; NULL if there is none. */
const struct dataset *datasets_find(const struct usage *usage, uint64_t id, enum layer_id layer);

/* Appends a shape, such as 1 x 360 x 360. */
void shape_add_text(struct buffer *out, const struct shape *shape);

#endif
