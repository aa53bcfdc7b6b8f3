#include "joblog/analysis/datasets.h"

#include "base/affix.h"

/* Unused places are 0, and Darshan leaves them at the other end than we do. */
static struct shape shape_of(const uint64_t *lengths, bool is_fastest_first)
{
    struct shape shape = {0};

    for (size_t i = 0; i < SHAPE_ROOM; i++) {
        uint64_t length = lengths[is_fastest_first ? SHAPE_ROOM - 1 - i : i];

        if (length && length <= INT64_MAX)
            shape.lengths[shape.count++] = length;
    }
    return shape;
}

/* A row is named FILE:NAME, but for one that stands for many. */
static const char *name_within(const char *name, const char *file)
{
    size_t length = strlen(file);

    return starts_with(name, file) && name[length] == ':' ? name + length + 1 : name;
}

static void add_shapes(struct dataset *dataset, const uint64_t *values,
                       const struct role_columns *columns)
{
    const uint64_t *array = values + columns->of[ROLE_DIMENSIONS];
    const uint64_t *commonest = values + columns->of[ROLE_COMMON_SIZES];
    bool has_chunks = columns->of[ROLE_CHUNK_SHAPE] >= 0;

    dataset->size = MAX(dataset->size, array[1] * array[2]);
    if (has_chunks && dataset->chunk.count == 0)
        dataset->chunk = shape_of(values + columns->of[ROLE_CHUNK_SHAPE], true);

    /* HDF5's selections are in the order of its chunks, and PnetCDF's the other way round. */
    if (commonest[STATS_TUPLE_COUNTS] > dataset->access_count) {
        dataset->access_count = commonest[STATS_TUPLE_COUNTS];
        dataset->access_bytes = commonest[0];
        dataset->access = shape_of(commonest + 1, has_chunks);
    }
}

bool datasets_add_row(struct usage *usage, const struct job_row *row, const uint64_t *totals,
                      const struct role_columns *columns)
{
    union id_value *known = id_table_place(&usage->datasets_by_id, hash_pair(row->id, row->layer));
    struct file *file =
        id_table_get(&usage->files_by_id, role_get(columns, row->values, ROLE_FILE_ID)).pointer;
    struct dataset *dataset = known ? known->pointer : NULL;

    if (known && !dataset)
        known->pointer = dataset = usage_add_item(usage, &usage->datasets, sizeof *dataset);
    if (!dataset)
        return false;

    dataset->name = row->name ? name_within(row->name, file ? file->path : "") : UNNAMED_ROW;
    dataset->file = file;
    dataset->layer = row->layer;
    roles_add_totals(dataset->totals, totals);
    add_shapes(dataset, row->values, columns);
    return true;
}

const struct dataset *datasets_find(const struct usage *usage, uint64_t id, enum layer_id layer)
{
    return id_table_get(&usage->datasets_by_id, hash_pair(id, layer)).pointer;
}

void shape_add_text(struct buffer *out, const struct shape *shape)
{
    for (size_t i = 0; i < shape->count; i++) {
        buffer_add_text(out, i ? " x " : "");
        buffer_add_unsigned(out, shape->lengths[i]);
    }
}
