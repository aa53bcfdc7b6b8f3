/* Reads and writes of datasets. Their bytes are the selected elements at their stored size. */
#include "io_probes/hdf5/call.h"
#include "io_probes/hdf5/kinds.h"
#include "stats/schema/hdf5.h"

_Static_assert(HDF5_READ == IO_READ && HDF5_WRITE == IO_WRITE, "a stub's detail is a direction");

/* The last three are in the order of their counters. */
enum selection { OTHER = -1, REGULAR, IRREGULAR, POINTS };

/* As in a chunk's lengths, the first dimension noted is the one that varies fastest. */
static void note_shape(const struct hdf5 *hdf5, hdf5_id space, struct object_access *access)
{
    uint64_t start[HDF5_MOST_DIMENSIONS];
    uint64_t stride[HDF5_MOST_DIMENSIONS];
    uint64_t count[HDF5_MOST_DIMENSIONS];
    uint64_t block[HDF5_MOST_DIMENSIONS];
    int last = hdf5->H5Sget_simple_extent_ndims(space) - 1;

    if (hdf5->H5Sget_regular_hyperslab(space, start, stride, count, block) < 0)
        return;

    for (int d = 0; d <= last && d < SHAPE_DIMENSIONS; d++) {
        access->lengths[d] = count[last - d] * block[last - d];
        access->strides[d] = stride[last - d];
    }
}

static enum selection selection_of(const struct hdf5 *hdf5, hdf5_id space)
{
    int type = space > HDF5_SPACE_IN_LIST ? hdf5->H5Sget_select_type(space) : -1;

    if (type == HDF5_SELECTS_HYPERSLAB)
        return hdf5->H5Sis_regular_hyperslab(space) > 0 ? REGULAR : IRREGULAR;
    return type == HDF5_SELECTS_POINTS ? POINTS : OTHER;
}

/* Negative if HDF5 won't tell. A dataset may have grown since it was opened. */
static int64_t points_moved(const struct hdf5 *hdf5, hdf5_id id, hdf5_id in_memory, hdf5_id in_file)
{
    if (in_file > HDF5_SPACE_IN_LIST)
        return hdf5->H5Sget_select_npoints(in_file);
    if (in_memory > HDF5_SPACE_IN_LIST)
        return hdf5->H5Sget_select_npoints(in_memory);
    if (in_file != HDF5_SPACE_ALL)
        return -1;

    hdf5_id space = hdf5->H5Dget_space(id);
    int64_t points = hdf5->H5Sget_simple_extent_npoints(space);

    hdf5->H5Sclose(space);
    return points;
}

static bool is_collective(const struct hdf5 *hdf5, hdf5_id list)
{
    int mode = 0;

    return hdf5->H5Pget_dxpl_mpio && list != HDF5_DEFAULT &&
           hdf5->H5Pget_dxpl_mpio(list, &mode) >= 0 && mode == HDF5_COLLECTIVE;
}

static void add_access(const struct object *dataset, const struct object_access *access,
                       enum selection selection, bool collective)
{
    struct stats_update update;

    if (!hdf5_update_begin(&update, dataset))
        return;

    if (object_add_access(&update, &hdf5_places, access))
        stats_add(&update, BY_DIRECTION(access->direction, H5D_READS_AT, H5D_WRITES_AT), 1);
    if (selection != OTHER)
        stats_add_after(&update, H5D_REGULAR_HYPERSLAB_SELECTS_AT, selection, 1);
    stats_max(&update, H5D_USE_MPIIO_COLLECTIVE_AT, collective);
    record_update_end(&update);
}

static void count_datasets(const struct hdf5_call *call, size_t count, const hdf5_id *ids,
                           const hdf5_id *in_memory, const hdf5_id *in_file, hdf5_id list)
{
    const struct hdf5 *hdf5 = call->hdf5;
    bool collective = is_collective(hdf5, list);

    for (size_t i = 0; i < count; i++) {
        struct object_access access = {.direction = call->detail};
        struct object dataset;

        if (!hdf5_dataset_of(hdf5, ids[i], &dataset))
            continue;

        int64_t points = points_moved(hdf5, ids[i], in_memory[i], in_file[i]);
        enum selection selection = selection_of(hdf5, in_file[i]);

        if (points < 0) {
            spool_count_missed();
            continue;
        }

        if (selection == REGULAR)
            note_shape(hdf5, in_file[i], &access);
        access.bytes = (uint64_t)points * dataset.element_size;
        object_share_time(&access, call->start, call->end, i, count);
        add_access(&dataset, &access, selection, collective);
    }
}

void hdf5_count_transfer(const struct hdf5_call *call)
{
    const hdf5_id *ids = (const hdf5_id *)call->words;

    count_datasets(call, 1, &ids[0], &ids[2], &ids[3], ids[4]);
}

void hdf5_count_transfers(const struct hdf5_call *call)
{
    const uintptr_t *words = call->words;

    count_datasets(call, words[0], (const hdf5_id *)words[1], (const hdf5_id *)words[3],
                   (const hdf5_id *)words[4], (hdf5_id)words[5]);
}

/* A chunk passes no filter, so its bytes are those that it has in the file. */
void hdf5_count_chunk(const struct hdf5_call *call)
{
    const struct hdf5 *hdf5 = call->hdf5;
    hdf5_id id = (hdf5_id)call->words[0];
    struct object_access access = {
        .direction = call->detail, .start = call->start, .end = call->end};
    struct object dataset;

    if (!hdf5_dataset_of(hdf5, id, &dataset))
        return;

    if (access.direction == IO_WRITE)
        access.bytes = call->words[4];
    else if (hdf5->H5Dget_chunk_storage_size)
        hdf5->H5Dget_chunk_storage_size(id, (const uint64_t *)call->words[2], &access.bytes);
    add_access(&dataset, &access, OTHER, false);
}
