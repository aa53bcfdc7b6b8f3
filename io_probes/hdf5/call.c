/* Where every call into HDF5 enters, and how it is counted. A call that has succeeded is counted
 * afterwards, with HDF5's errors set aside, so that HDF5 can be asked about its ids. */
#include "io_probes/files/object.h"
#include "io_probes/files/path.h"
#include "io_probes/hdf5/abi.h"
#include "io_probes/hdf5/kinds.h"
#include "stats/schema/hdf5.h"

/* The files and datasets that ids stand for. Functions give false if there is nothing to count. */

/* HDF5 finds the name of a dataset that was opened by address by walking the whole file. So that a
 * program with many of those stays fast, each opening of a file allows only a few walks. */
enum { MOST_WALKS = 16 };

/* The word of a file's state that counts them. Files have no reads to time. */
enum { FILE_WALKS = BUSY_READING };

static const struct object_places hdf5_places = OBJECT_PLACES(H5D, H5D_DATASPACE_NDIMS);

/* Where an object is stored. All zeros if this version can't tell cheaply. */
struct location {
    uint64_t opening;
    uint64_t address[2];
};

static struct location location_of(const struct hdf5 *hdf5, hdf5_id id)
{
    struct hdf5_facts facts = {0};
    int result = -1;

    if (hdf5->H5Oget_info3)
        result = hdf5->H5Oget_info3(id, &facts, HDF5_BASIC_FACTS);
    else if (hdf5->H5Oget_info2)
        result = hdf5->H5Oget_info2(id, &facts, HDF5_BASIC_FACTS);
    if (result < 0)
        return (struct location){0};

    return (struct location){(LOAD(hdf5->lives) + 1) << 40 | facts.file_number,
                             {facts.address[0], hdf5->H5Oget_info3 ? facts.address[1] : 0}};
}

static struct object_key key_of_id(const struct hdf5 *hdf5, hdf5_id id)
{
    return (struct object_key){hdf5, {(uint64_t)id, LOAD(hdf5->lives)}};
}

static struct object_key key_of_opening(const struct hdf5 *hdf5, uint64_t opening)
{
    return (struct object_key){hdf5, {opening, UINT64_MAX}};
}

/* Finds an id that was entered, without asking HDF5. */
static bool hdf5_find(const struct hdf5 *hdf5, hdf5_id id, struct object *object)
{
    return object_find(key_of_id(hdf5, id), object);
}

static void hdf5_forget(const struct hdf5 *hdf5, hdf5_id id, const struct object *object)
{
    object_forget(key_of_id(hdf5, id));
    if (!object->is_dataset)
        object_forget(key_of_opening(hdf5, object->opening));
}

/* Enters an id that was just opened. Under MPI a walk may be collective, and would hang unless
 * every rank made it. */
static bool hdf5_enter_file(const struct hdf5 *hdf5, hdf5_id id, const char *name, bool uses_mpi,
                            struct object *file)
{
    *file = (struct object){.opening = location_of(hdf5, id).opening};
    if (!object_name_file(file, LAYER_H5F, uses_mpi ? path_without_driver(name) : name))
        return false;

    STORE(file->node->state[FILE_WALKS], uses_mpi ? MOST_WALKS : 0);
    object_enter(key_of_id(hdf5, id), file);
    if (file->opening)
        object_enter(key_of_opening(hdf5, file->opening), file);
    return true;
}

/* HDF5's own name for a file may be relative to a directory that the program has left. */
static bool file_at(const struct hdf5 *hdf5, hdf5_id id, struct location location,
                    struct object *file)
{
    char name[PATH_MAX];

    if (object_find(key_of_opening(hdf5, location.opening), file))
        return true;

    *file = (struct object){0};
    return hdf5->H5Fget_name(id, name, sizeof name) > 0 && object_name_file(file, LAYER_H5F, name);
}

static bool hdf5_file_holding(const struct hdf5 *hdf5, hdf5_id id, struct object *file)
{
    if (hdf5_find(hdf5, id, file) && !file->is_dataset)
        return true;
    return file_at(hdf5, id, location_of(hdf5, id), file);
}

static void describe(const struct hdf5 *hdf5, hdf5_id id, struct object *dataset)
{
    hdf5_id space = hdf5->H5Dget_space(id);
    hdf5_id type = hdf5->H5Dget_type(id);
    hdf5_id list = hdf5->H5Dget_create_plist(id);
    int dimensions = hdf5->H5Sget_simple_extent_ndims(space);
    int64_t points = hdf5->H5Sget_simple_extent_npoints(space);
    uint64_t chunk[HDF5_MOST_DIMENSIONS];
    int chunked = 0;

    if (hdf5->H5Pget_layout(list) == HDF5_LAYOUT_CHUNKED)
        chunked = hdf5->H5Pget_chunk(list, HDF5_MOST_DIMENSIONS, chunk);
    for (int d = 0; d < chunked && d < SHAPE_DIMENSIONS; d++)
        dataset->chunk[d] = chunk[chunked - 1 - d];

    dataset->dimensions = dimensions > 0 ? (uint64_t)dimensions : 0;
    dataset->points = points > 0 ? (uint64_t)points : 0;
    dataset->element_size = hdf5->H5Tget_size(type);

    hdf5->H5Pclose(list);
    hdf5->H5Tclose(type);
    hdf5->H5Sclose(space);
}

static bool may_ask_name(const struct object *file, unsigned how)
{
    if ((how & HDF5_IS_ANONYMOUS) || record_is_folded(file->node))
        return false;
    return !(how & HDF5_BY_ADDRESS) ||
           __atomic_fetch_add(&file->node->state[FILE_WALKS], 1, __ATOMIC_RELAXED) < MOST_WALKS;
}

/* The first name by which it was reached while its file is open serves for all others. */
static bool name_dataset(const struct hdf5 *hdf5, hdf5_id id, unsigned how,
                         const struct object *file, struct location location,
                         struct object *dataset)
{
    struct object_key key = {file->node, {location.address[0], location.address[1]}};
    struct object known;
    char name[PATH_MAX];

    if (!(how & HDF5_CREATES) && object_find(key, &known) && known.opening == location.opening) {
        dataset->node = known.node;
        dataset->stamp = known.stamp;
        dataset->file_id = known.file_id;
        return true;
    }

    dataset->is_nameless =
        !may_ask_name(file, how) || hdf5->H5Iget_name(id, name, sizeof name) <= 0;
    if (!object_name_array(dataset, LAYER_H5D, file, dataset->is_nameless ? UNNAMED_FILE : name))
        return false;

    if (location.opening && !dataset->is_nameless && !record_is_folded(dataset->node))
        object_enter(key, dataset);
    else
        object_forget(key);
    return true;
}

/* Enters an id that was just opened. `how` is made of the flags of HDF5_OPEN_DATASET. */
static bool hdf5_enter_dataset(const struct hdf5 *hdf5, hdf5_id id, unsigned how,
                               struct object *dataset)
{
    if (hdf5->H5Iget_type(id) != HDF5_ID_OF_DATASET)
        return false;

    struct location location = location_of(hdf5, id);
    struct object file;

    *dataset = (struct object){.is_dataset = true, .opening = location.opening};
    describe(hdf5, id, dataset);
    if (!file_at(hdf5, id, location, &file) ||
        !name_dataset(hdf5, id, how, &file, location, dataset))
        return false;

    object_enter(key_of_id(hdf5, id), dataset);
    return true;
}

/* This and hdf5_file_holding also know ids that we didn't see opened, such as those of a forked
 * child's parent. */
static bool hdf5_dataset_of(const struct hdf5 *hdf5, hdf5_id id, struct object *dataset)
{
    if (hdf5_find(hdf5, id, dataset))
        return dataset->is_dataset;
    return hdf5_enter_dataset(hdf5, id, 0, dataset);
}

/* As record_update_begin. */
static bool begin_update(struct stats_update *update, const struct object *object)
{
    if (!object->is_dataset)
        return record_update_begin(update, object->node, object->stamp);
    if (!object_update_begin(update, object, &hdf5_places))
        return false;

    for (unsigned d = 0; d < SHAPE_DIMENSIONS; d++)
        stats_max(update, H5D_CHUNK_SIZE_D1_AT + d * STATS_PLACE_STEP, object->chunk[d]);
    return true;
}

/* A call that has succeeded. */
struct hdf5_call {
    const struct hdf5 *hdf5;
    const uintptr_t *words; /* those of the plain form, if it is an asynchronous one */
    unsigned detail;
    hdf5_id result;
    uint64_t start;
    uint64_t end;
};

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

    if (!begin_update(&update, dataset))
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

static void count_transfer(const struct hdf5_call *call)
{
    const hdf5_id *ids = (const hdf5_id *)call->words;

    count_datasets(call, 1, &ids[0], &ids[2], &ids[3], ids[4]);
}

static void count_transfers(const struct hdf5_call *call)
{
    const uintptr_t *words = call->words;

    count_datasets(call, words[0], (const hdf5_id *)words[1], (const hdf5_id *)words[3],
                   (const hdf5_id *)words[4], (hdf5_id)words[5]);
}

/* A chunk passes no filter, so its bytes are those that it has in the file. */
static void count_chunk(const struct hdf5_call *call)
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

/* Ends the update for an open or a close. */
HOT_INLINE void end_span(const struct stats_update *update, const struct hdf5_call *call,
                         unsigned timer, unsigned first_start, unsigned last_end)
{
    record_span(update, BUSY_OTHERWISE, timer, first_start, last_end, call->start, call->end);
    stacks_charge_library(update, ABOVE_MPIIO, call->start, call->end);
    record_update_end(update);
}

static void count_file_open(const struct hdf5_call *call)
{
    const struct hdf5 *hdf5 = call->hdf5;
    hdf5_id list = (hdf5_id)call->words[call->detail];
    bool uses_mpi = hdf5->H5Pget_fapl_mpio && list != HDF5_DEFAULT &&
                    hdf5->H5Pget_fapl_mpio(list, NULL, NULL) >= 0;
    struct stats_update update;
    struct object file;

    if (!hdf5_enter_file(hdf5, call->result, (const char *)call->words[0], uses_mpi, &file) ||
        !begin_update(&update, &file))
        return;

    stats_add(&update, H5F_OPENS_AT, 1);
    stats_max(&update, H5F_USE_MPIIO_AT, uses_mpi);
    end_span(&update, call, H5F_F_META_TIME_AT, H5F_F_OPEN_START_TIMESTAMP_AT,
             H5F_F_OPEN_END_TIMESTAMP_AT);
}

static void count_dataset_open(const struct hdf5_call *call)
{
    struct stats_update update;
    struct object dataset;

    if (!hdf5_enter_dataset(call->hdf5, call->result, call->detail, &dataset) ||
        !begin_update(&update, &dataset))
        return;

    stats_add(&update, H5D_OPENS_AT, 1);
    stats_max(&update, H5D_USE_DEPRECATED_AT, (call->detail & HDF5_IS_DEPRECATED) != 0);
    end_span(&update, call, H5D_F_META_TIME_AT, H5D_F_OPEN_START_TIMESTAMP_AT,
             H5D_F_OPEN_END_TIMESTAMP_AT);
}

/* An anonymous dataset counts under its name from now on. */
static void note_link(const struct hdf5_call *call)
{
    hdf5_id id = (hdf5_id)call->words[0];
    struct object dataset;

    if (hdf5_find(call->hdf5, id, &dataset) && dataset.is_nameless)
        hdf5_enter_dataset(call->hdf5, id, 0, &dataset);
}

static void add_flush(const struct hdf5_call *call, const struct object *object, unsigned flushes,
                      unsigned timer)
{
    struct stats_update update;

    if (!begin_update(&update, object))
        return;

    stats_add(&update, flushes, 1);
    stats_add_busy_time(&update, timer, &update.node->state[BUSY_OTHERWISE], call->start,
                        call->end);
    stacks_charge_library(&update, ABOVE_MPIIO, call->start, call->end);
    record_update_end(&update);
}

static void count_file_flush(const struct hdf5_call *call)
{
    struct object file;

    if (hdf5_file_holding(call->hdf5, (hdf5_id)call->words[0], &file))
        add_flush(call, &file, H5F_FLUSHES_AT, H5F_F_META_TIME_AT);
}

static void count_dataset_flush(const struct hdf5_call *call)
{
    struct object dataset;

    if (hdf5_dataset_of(call->hdf5, (hdf5_id)call->words[0], &dataset))
        add_flush(call, &dataset, H5D_FLUSHES_AT, H5D_F_META_TIME_AT);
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
    if (!begin_update(&update, &object))
        return;

    if (object.is_dataset)
        end_span(&update, call, H5D_F_META_TIME_AT, H5D_F_CLOSE_START_TIMESTAMP_AT,
                 H5D_F_CLOSE_END_TIMESTAMP_AT);
    else
        end_span(&update, call, H5F_F_META_TIME_AT, H5F_F_CLOSE_START_TIMESTAMP_AT,
                 H5F_F_CLOSE_END_TIMESTAMP_AT);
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
        count_transfer(call);
        break;
    case HDF5_TRANSFER_MANY:
        count_transfers(call);
        break;
    default:
        count_chunk(call);
    }
    hdf5_restore_errors(call->hdf5, &errors);
}

/* Where every stub of stubs.S leads. */
INTERNAL intptr_t hdf5_enter(const struct stub_call *entered);

intptr_t hdf5_enter(const struct stub_call *entered)
{
    static BULKY struct library_copies copies;
    static const struct library library = {"H5",      "H5get_libversion", sizeof(struct hdf5),
                                           LAYER_H5F, hdf5_load,          &copies};
    enum { KIND, DETAIL, EXTRA_WORDS, MEASURING };
    const uint8_t *traits = entered->stub->traits;
    unsigned kind = traits[KIND];
    struct library_copy *copy;
    stub_function *next = library_bind(&library, entered, &copy);

    if (!next)
        return -1;
    if (!copy->is_counted)
        return stub_forward(entered, next);

    struct hdf5 *hdf5 = (struct hdf5 *)copy;
    struct hdf5_call call = {hdf5, entered->words + traits[EXTRA_WORDS], .detail = traits[DETAIL]};
    struct object known;

    /* Most ids that are released are of other things, and HDF5 releases its own as it ends. */
    if (kind == HDF5_CLOSE && !hdf5_find(hdf5, (hdf5_id)call.words[0], &known))
        return stub_forward(entered, next);

    const size_t *room =
        traits[MEASURING] == HDF5_MAY_ONLY_MEASURE ? (const size_t *)call.words[5] : NULL;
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
