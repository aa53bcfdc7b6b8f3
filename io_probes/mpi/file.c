#include "io_probes/mpi/file.h"

#include "base/arena.h"
#include "base/hash.h"

enum { BUCKETS = 256 };

/* The word of a shard's state: one more than the last direction, or 0. */
enum { MPI_LAST_DIRECTION };

/* Lists that only grow, under the spool's lock. */
static struct mpi_file *buckets[BUCKETS];
static struct arena memory;

static struct mpi_file **bucket_of(mpi_handle handle)
{
    return &buckets[hash_mix(0, handle) % BUCKETS];
}

static struct mpi_file *find_in(struct mpi_file *const *bucket, mpi_handle handle)
{
    struct mpi_file *file = FOLLOW(*bucket);

    while (file && FOLLOW(file->handle) != handle)
        file = file->next;
    return file;
}

struct mpi_file *mpi_file_find(mpi_handle handle)
{
    struct mpi_file *file = handle ? find_in(bucket_of(handle), handle) : NULL;

    return file && file->stamp == current_stamp() ? file : NULL;
}

bool mpi_file_enter(mpi_handle handle, struct stats_node *node, bool notes_hints)
{
    struct mpi_file **bucket = bucket_of(handle);

    spool_lock();

    struct mpi_file *file = find_in(bucket, handle);

    if (!file)
        file = find_in(bucket, 0);
    if (!file && (file = arena_allocate(&memory, sizeof *file))) {
        file->next = *bucket;
        PUBLISH(*bucket, file);
    }
    if (file) {
        file->node = node;
        file->stamp = current_stamp();
        file->notes_hints = notes_hints;
        file->spread = 1;
        file->split.file = NULL;
        PUBLISH(file->handle, handle);
    }

    spool_unlock();
    return file != NULL;
}

unsigned mpi_constructor_of(mpi_handle type)
{
    int64_t large[4];
    int small[3];
    int combiner = -1;

    if (mpi.Type_get_envelope_c)
        mpi.Type_get_envelope_c(type, &large[0], &large[1], &large[2], &large[3], &combiner);
    else
        mpi.Type_get_envelope(type, &small[0], &small[1], &small[2], &combiner);

    return (unsigned)combiner < MPI_COMBINER_LIMIT ? mpi.constructors[combiner] : MPIIO_TYPE_OTHER;
}

void mpi_add_constructor(const struct stats_update *update, unsigned constructor)
{
    stats_add_after(update, MPIIO_TYPE_NAMED_AT, constructor - MPIIO_TYPE_NAMED, 1);
}

static uint64_t bytes_moved(const struct mpi_access *access, const void *status)
{
    int64_t count = -1;

    if (status)
        mpi.Get_elements_x(status, mpi.byte, &count);
    return (uint64_t)count < access->bytes ? (uint64_t)count : access->bytes;
}

static void add_bytes(const struct stats_update *update, const struct mpi_access *access,
                      uint64_t bytes)
{
    enum direction direction = access->direction;
    uint64_t *last = &update->shard->state[MPI_LAST_DIRECTION];

    stats_add(update, BY_DIRECTION(direction, MPIIO_BYTES_READ_AT, MPIIO_BYTES_WRITTEN_AT), bytes);
    stats_add_after(
        update,
        BY_DIRECTION(direction, MPIIO_SIZE_READ_AGG_0_100_AT, MPIIO_SIZE_WRITE_AGG_0_100_AT),
        size_bin(bytes), 1);
    stats_add_after(
        update, BY_DIRECTION(direction, MPIIO_EXTENT_READ_0_100_AT, MPIIO_EXTENT_WRITE_0_100_AT),
        size_bin(access->span), 1);
    stats_min_nonzero(update, MPIIO_SHORTEST_0_100_AT + size_bin(bytes) * STATS_PLACE_STEP,
                      ticks_between(access->start, access->end));
    breakdown_add_heat(update, LAYER_MPIIO, direction, bytes, access->start, access->end);
    if (breakdown_is_traced(update->node))
        breakdown_trace(update, (struct stats_event){access->start, access->end, access->offset,
                                                     bytes, direction});
    if (bytes)
        stats_top4(update, MPIIO_ACCESS1_ACCESS_AT, bytes);

    if (*last && *last != direction + 1U)
        stats_add(update, MPIIO_RW_SWITCHES_AT, 1);
    *last = direction + 1U;

    if (access->end > access->start &&
        stats_max(update,
                  BY_DIRECTION(direction, MPIIO_F_MAX_READ_TIME_AT, MPIIO_F_MAX_WRITE_TIME_AT),
                  access->end - access->start))
        stats_set(
            update,
            BY_DIRECTION(direction, MPIIO_MAX_READ_TIME_SIZE_AT, MPIIO_MAX_WRITE_TIME_SIZE_AT),
            bytes);
}

void mpi_count_bytes(const struct mpi_access *access, const void *status)
{
    uint64_t bytes = bytes_moved(access, status);
    struct stats_update update;

    if (!record_update_begin(&update, access->file->node, access->file->stamp))
        return;

    if (stats_update_reach(
            &update, BY_DIRECTION(access->direction, MPIIO_BYTES_READ_AT, MPIIO_BYTES_WRITTEN_AT)))
        add_bytes(&update, access, bytes);
    record_update_end(&update);
}
