/* The MPI-IO calls that move no data: open, close, sync, set_info and set_view. */
#include "base/buffer.h"
#include "io_probes/files/object.h"
#include "io_probes/files/path.h"
#include "io_probes/mpi/file.h"

#include <fcntl.h>
#include <sys/stat.h>

static void note_hint(struct stats_node *record, const char *text)
{
    static struct stats_kind hints = {.cls = &hint_class};
    struct stats_lane *lane = LOAD(spool.crowded) ? NULL : runtime_enter();

    if (!lane)
        return;

    stats_node_child(lane, &hints, record, text);
    stats_lane_leave(lane);
}

static void note_hints(struct stats_node *record, mpi_handle info)
{
    struct buffer text = {0};
    char *key = buffer_reserve(&text, 2 * (MPI_LONGEST_HINT + 1));
    int count = 0;

    mpi.Info_get_nkeys(info, &count);
    for (int i = 0; key && i < count && mpi.Info_get_nthkey(info, i, key) == MPI_OK; i++) {
        char *value = key + strlen(key) + 1;
        int found = 0;

        if (mpi.Info_get(info, key, MPI_LONGEST_HINT, value, &found) == MPI_OK && found) {
            value[-1] = '=';
            note_hint(record, key);
        }
    }
    buffer_free(&text);
}

static bool has_hints(mpi_handle info)
{
    return mpi_plain(&mpi, info) != mpi.no_info;
}

/* Only the first rank of the communicator asks, to spare the file system's metadata server. */
static void note_inode(const struct stats_update *update, const char *name)
{
    struct stat status = {0};

    if (SYSCALL(newfstatat, AT_FDCWD, name, &status, 0) == 0) {
        stats_set(update, MPIIO_DEVICE_AT, status.st_dev);
        stats_max(update, MPIIO_SIZE_AT_OPEN_AT, (uint64_t)status.st_size);
    }
}

INTERPOSE_MPI(File_open,
              (mpi_handle comm, const char *name, int mode, mpi_handle info, mpi_handle *handle),
              (comm, name, mode, info, handle))
{
    uint64_t start = record_clock();
    int result = next(comm, name, mode, info, handle);
    uint64_t end = clock_ticks();
    const char *path = result == MPI_OK ? path_without_driver(name) : NULL;
    struct object file;
    struct stats_node *node = path && object_name_file(&file, LAYER_MPIIO, path) ? file.node : NULL;
    struct stats_update update;
    int rank = 0;
    int size = 0;

    if (!node)
        return result;

    mpi.Comm_rank(comm, &rank);
    mpi.Comm_size(comm, &size);
    if (!mpi_file_enter(*handle, node, rank == 0))
        spool_count_missed();
    if (rank == 0 && has_hints(info))
        note_hints(node, info);

    if (record_update_begin(&update, node, file.stamp)) {
        stats_add(&update, size == 1 ? MPIIO_INDEP_OPENS_AT : MPIIO_COLL_OPENS_AT, 1);
        stats_add(&update, MPIIO_HINTS_AT, has_hints(info));
        stats_set(&update, MPIIO_MODE_AT, mpi_logged_mode(&mpi, mode));
        record_span(&update, BUSY_OTHERWISE, MPIIO_F_META_TIME_AT, MPIIO_F_OPEN_START_TIMESTAMP_AT,
                    MPIIO_F_OPEN_END_TIMESTAMP_AT, start, end);
        stacks_charge_library(&update, IN_MPIIO, start, end);
        if (rank == 0)
            note_inode(&update, path);
        record_update_end(&update);
    }
    return result;
}

/* The handle is forgotten first: afterwards another thread may already have it. */
INTERPOSE_MPI(File_close, (mpi_handle * handle), (handle))
{
    struct mpi_file *file = handle ? mpi_file_find(*handle) : NULL;
    struct stats_update update;

    if (!file)
        return next(handle);

    struct stats_node *node = file->node;
    uint64_t stamp = file->stamp;

    requests_abandon(file);
    mpi_file_forget(file);

    uint64_t start = clock_ticks();
    int result = next(handle);
    uint64_t end = clock_ticks();

    if (record_update_begin(&update, node, stamp)) {
        record_span(&update, BUSY_OTHERWISE, MPIIO_F_META_TIME_AT, MPIIO_F_CLOSE_START_TIMESTAMP_AT,
                    MPIIO_F_CLOSE_END_TIMESTAMP_AT, start, end);
        stacks_charge_library(&update, IN_MPIIO, start, end);
        record_update_end(&update);
    }
    return result;
}

INTERPOSE_MPI(File_sync, (mpi_handle handle), (handle))
{
    const struct mpi_file *file = mpi_file_find(handle);
    uint64_t start = clock_ticks();
    int result = next(handle);
    uint64_t end = clock_ticks();
    struct stats_update update;

    if (!file || result != MPI_OK || !record_update_begin(&update, file->node, file->stamp))
        return result;

    if (stats_update_reach(&update, MPIIO_F_WRITE_TIME_AT)) {
        stats_add(&update, MPIIO_SYNCS_AT, 1);
        stats_add_busy_time(&update, MPIIO_F_WRITE_TIME_AT, &file->node->state[BUSY_WRITING], start,
                            end);
        stacks_charge_library(&update, IN_MPIIO, start, end);
    }
    record_update_end(&update);
    return result;
}

/* Darshan has no counter for it. */
INTERPOSE_MPI(File_set_info, (mpi_handle handle, mpi_handle info), (handle, info))
{
    const struct mpi_file *file = mpi_file_find(handle);
    int result = next(handle, info);

    if (file && result == MPI_OK && file->notes_hints && has_hints(info))
        note_hints(file->node, info);
    return result;
}

static double spread_of(mpi_handle type)
{
    int64_t lower = 0;
    int64_t extent = 0;
    int64_t size = 0;

    mpi.Type_get_extent_x(type, &lower, &extent);
    mpi.Type_size_x(type, &size);
    if (size <= 0)
        return 0;
    return extent > size ? (double)extent / (double)size : 1;
}

INTERPOSE_MPI(File_set_view,
              (mpi_handle handle, int64_t displacement, mpi_handle element, mpi_handle type,
               const char *representation, mpi_handle info),
              (handle, displacement, element, type, representation, info))
{
    struct mpi_file *file = mpi_file_find(handle);
    uint64_t start = clock_ticks();
    int result = next(handle, displacement, element, type, representation, info);
    uint64_t end = clock_ticks();
    struct stats_update update;

    if (!file || result != MPI_OK)
        return result;

    unsigned constructor = mpi_constructor_of(type);

    file->spread = spread_of(type);
    if (file->notes_hints && has_hints(info))
        note_hints(file->node, info);

    if (record_update_begin(&update, file->node, file->stamp)) {
        stats_add(&update, MPIIO_VIEWS_AT, 1);
        stats_add(&update, MPIIO_HINTS_AT, has_hints(info));
        mpi_add_constructor(&update, constructor);
        stats_add_busy_time(&update, MPIIO_F_META_TIME_AT, &file->node->state[BUSY_OTHERWISE],
                            start, end);
        record_update_end(&update);
    }
    return result;
}
