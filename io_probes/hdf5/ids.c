#include "io_probes/hdf5/ids.h"

#include "io_probes/files/object.h"
#include "io_probes/files/path.h"
#include "io_probes/hdf5/kinds.h"
#include "stats/schema/hdf5.h"

/* HDF5 finds the name of a dataset that was opened by address by walking the whole file. So that a
 * program with many of those stays fast, each opening of a file allows only a few walks. */
enum { MOST_WALKS = 16 };

/* The word of a file's state that counts them. Files have no reads to time. */
enum { FILE_WALKS = BUSY_READING };

const struct object_places hdf5_places = OBJECT_PLACES(H5D, H5D_DATASPACE_NDIMS);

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

bool hdf5_find(const struct hdf5 *hdf5, hdf5_id id, struct object *object)
{
    return object_find(key_of_id(hdf5, id), object);
}

void hdf5_forget(const struct hdf5 *hdf5, hdf5_id id, const struct object *object)
{
    object_forget(key_of_id(hdf5, id));
    if (!object->is_dataset)
        object_forget(key_of_opening(hdf5, object->opening));
}

/* Under MPI a walk may be collective, and would hang unless every rank made it. */
bool hdf5_enter_file(const struct hdf5 *hdf5, hdf5_id id, const char *name, bool uses_mpi,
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

bool hdf5_file_holding(const struct hdf5 *hdf5, hdf5_id id, struct object *file)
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

bool hdf5_enter_dataset(const struct hdf5 *hdf5, hdf5_id id, unsigned how, struct object *dataset)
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

bool hdf5_dataset_of(const struct hdf5 *hdf5, hdf5_id id, struct object *dataset)
{
    if (hdf5_find(hdf5, id, dataset))
        return dataset->is_dataset;
    return hdf5_enter_dataset(hdf5, id, 0, dataset);
}

bool hdf5_update_begin(struct stats_update *update, const struct object *dataset)
{
    if (!object_update_begin(update, dataset, &hdf5_places))
        return false;

    for (unsigned d = 0; d < SHAPE_DIMENSIONS; d++)
        stats_max(update, H5D_CHUNK_SIZE_D1_AT + d * STATS_PLACE_STEP, dataset->chunk[d]);
    return true;
}
