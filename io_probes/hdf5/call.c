/* Where every call into HDF5 enters, and how it is counted. */
#include "io_probes/hdf5/ids.h"
#include "io_probes/hdf5/kinds.h"
#include "stats/schema/hdf5.h"

/* A call into HDF5 that has succeeded. It is counted afterwards, with HDF5's errors set aside. */

struct hdf5_call {
    const struct hdf5 *hdf5;
    const uintptr_t *words; /* those of the plain form, if it is an asynchronous one */
    unsigned detail;
    hdf5_id result;
    uint64_t start;
    uint64_t end;
};

/* Where every stub of stubs.S leads. */
INTERNAL intptr_t hdf5_enter(const struct stub_call *entered);

/* Reads and writes of datasets. Their bytes are the selected elements at their stored size. */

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

static void hdf5_count_transfer(const struct hdf5_call *call)
{
    const hdf5_id *ids = (const hdf5_id *)call->words;

    count_datasets(call, 1, &ids[0], &ids[2], &ids[3], ids[4]);
}

static void hdf5_count_transfers(const struct hdf5_call *call)
{
    const uintptr_t *words = call->words;

    count_datasets(call, words[0], (const hdf5_id *)words[1], (const hdf5_id *)words[3],
                   (const hdf5_id *)words[4], (hdf5_id)words[5]);
}

/* A chunk passes no filter, so its bytes are those that it has in the file. */
static void hdf5_count_chunk(const struct hdf5_call *call)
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

/* Calls that move no data, and the entry of every call. */

static void count_file_open(const struct hdf5_call *call)
{
    const struct hdf5 *hdf5 = call->hdf5;
    hdf5_id list = (hdf5_id)call->words[call->detail];
    bool uses_mpi = hdf5->H5Pget_fapl_mpio && list != HDF5_DEFAULT &&
                    hdf5->H5Pget_fapl_mpio(list, NULL, NULL) >= 0;
    struct stats_update update;
    struct object file;

    if (!hdf5_enter_file(hdf5, call->result, (const char *)call->words[0], uses_mpi, &file) ||
        !record_update_begin(&update, file.node, file.stamp))
        return;

    stats_add(&update, H5F_OPENS_AT, 1);
    stats_max(&update, H5F_USE_MPIIO_AT, uses_mpi);
    record_span(&update, BUSY_OTHERWISE, H5F_F_META_TIME_AT, H5F_F_OPEN_START_TIMESTAMP_AT,
                H5F_F_OPEN_END_TIMESTAMP_AT, call->start, call->end);
    record_update_end(&update);
}

static void count_dataset_open(const struct hdf5_call *call)
{
    struct stats_update update;
    struct object dataset;

    if (!hdf5_enter_dataset(call->hdf5, call->result, call->detail, &dataset) ||
        !hdf5_update_begin(&update, &dataset))
        return;

    stats_add(&update, H5D_OPENS_AT, 1);
    stats_max(&update, H5D_USE_DEPRECATED_AT, (call->detail & HDF5_IS_DEPRECATED) != 0);
    record_span(&update, BUSY_OTHERWISE, H5D_F_META_TIME_AT, H5D_F_OPEN_START_TIMESTAMP_AT,
                H5D_F_OPEN_END_TIMESTAMP_AT, call->start, call->end);
    record_update_end(&update);
}

/* An anonymous dataset counts under its name from now on. */
static void note_link(const struct hdf5_call *call)
{
    hdf5_id id = (hdf5_id)call->words[0];
    struct object dataset;

    if (hdf5_find(call->hdf5, id, &dataset) && dataset.is_nameless)
        hdf5_enter_dataset(call->hdf5, id, 0, &dataset);
}

static void add_flush(const struct stats_update *update, const struct hdf5_call *call,
                      unsigned flushes, unsigned timer)
{
    stats_add(update, flushes, 1);
    stats_add_busy_time(update, timer, &update->node->state[BUSY_OTHERWISE], call->start,
                        call->end);
    record_update_end(update);
}

static void count_file_flush(const struct hdf5_call *call)
{
    struct stats_update update;
    struct object file;

    if (hdf5_file_holding(call->hdf5, (hdf5_id)call->words[0], &file) &&
        record_update_begin(&update, file.node, file.stamp))
        add_flush(&update, call, H5F_FLUSHES_AT, H5F_F_META_TIME_AT);
}

static void count_dataset_flush(const struct hdf5_call *call)
{
    struct stats_update update;
    struct object dataset;

    if (hdf5_dataset_of(call->hdf5, (hdf5_id)call->words[0], &dataset) &&
        hdf5_update_begin(&update, &dataset))
        add_flush(&update, call, H5D_FLUSHES_AT, H5D_F_META_TIME_AT);
}

/* An id that has other references stays open. */
static void count_close(const struct hdf5_call *call)
{
    hdf5_id id = (hdf5_id)call->words[0];
    struct stats_update update;
    struct object object;

    if (!hdf5_find(call->hdf5, id, &object) || call->hdf5->H5Iis_valid(id) > 0)
        return;

    hdf5_forget(call->hdf5, id, &object);
    if (object.is_dataset ? !hdf5_update_begin(&update, &object)
                          : !record_update_begin(&update, object.node, object.stamp))
        return;

    if (object.is_dataset)
        record_span(&update, BUSY_OTHERWISE, H5D_F_META_TIME_AT, H5D_F_CLOSE_START_TIMESTAMP_AT,
                    H5D_F_CLOSE_END_TIMESTAMP_AT, call->start, call->end);
    else
        record_span(&update, BUSY_OTHERWISE, H5F_F_META_TIME_AT, H5F_F_CLOSE_START_TIMESTAMP_AT,
                    H5F_F_CLOSE_END_TIMESTAMP_AT, call->start, call->end);
    record_update_end(&update);
}

static void count(const struct hdf5_call *call, unsigned kind)
{
    struct hdf5_errors errors = hdf5_set_errors_aside(call->hdf5);

    switch (kind) {
    case HDF5_OPEN_FILE:
        count_file_open(call);
        break;
    case HDF5_OPEN_DATASET:
        count_dataset_open(call);
        break;
    case HDF5_LINK:
        note_link(call);
        break;
    case HDF5_FLUSH_FILE:
        count_file_flush(call);
        break;
    case HDF5_FLUSH_DATASET:
        count_dataset_flush(call);
        break;
    case HDF5_CLOSE:
        count_close(call);
        break;
    case HDF5_TRANSFER:
        hdf5_count_transfer(call);
        break;
    case HDF5_TRANSFER_MANY:
        hdf5_count_transfers(call);
        break;
    default:
        hdf5_count_chunk(call);
    }
    hdf5_restore_errors(call->hdf5, &errors);
}

intptr_t hdf5_enter(const struct stub_call *entered)
{
    static struct library_copies copies;
    static const struct library library = {"H5",      "H5get_libversion", sizeof(struct hdf5),
                                           LAYER_H5F, hdf5_load,          &copies};
    const uint8_t *traits = entered->stub->traits;
    unsigned kind = traits[0];
    struct library_copy *copy;
    stub_function *next = library_bind(&library, entered, &copy);

    if (!next)
        return -1;
    if (!copy->is_counted)
        return stub_forward(entered, next);

    struct hdf5 *hdf5 = (struct hdf5 *)copy;
    struct hdf5_call call = {hdf5, entered->words + traits[2], .detail = traits[1]};
    struct object known;

    /* Most ids that are released are of other things, and HDF5 releases its own as it ends. */
    if (kind == HDF5_CLOSE && !hdf5_find(hdf5, (hdf5_id)call.words[0], &known))
        return stub_forward(entered, next);

    const size_t *room = traits[3] == HDF5_MAY_ONLY_MEASURE ? (const size_t *)call.words[5] : NULL;
    size_t room_given = room && call.words[4] ? *room : 0;

    call.start = record_clock();
    call.result = stub_forward(entered, next);
    call.end = clock_ticks();

    bool gives_id = kind == HDF5_OPEN_FILE || kind == HDF5_OPEN_DATASET;
    bool succeeded = (gives_id ? call.result : (int)call.result) >= 0;

    if (kind == HDF5_CLOSE_LIBRARY)
        __atomic_fetch_add(&hdf5->lives, 1, __ATOMIC_RELAXED);
    else if (succeeded && !(room && *room > room_given))
        count(&call, kind);
    return call.result;
}
