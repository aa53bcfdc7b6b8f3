/* MPI-IO's reads and writes. A write that succeeds has moved all its bytes. A read may meet the end
 * of the file, so its bytes come from its status, whenever that is filled in. */
#include "io_probes/mpi/file.h"
#include "io_probes/mpi/request.h"

/* Each is the place of its counter of reads. That of its writes comes next. */
enum manner {
    INDEPENDENT = MPIIO_INDEP_READS_AT,
    COLLECTIVE = MPIIO_COLL_READS_AT,
    SPLIT = MPIIO_SPLIT_READS_AT,
    NONBLOCKING = MPIIO_NB_READS_AT,
};

/* In place of a call's offset. Other ranks move the shared pointer, so its place can't be known. */
enum { UNKNOWN_PLACE = -1, OWN_POINTER = -2 };

/* Until count_call, the access's offset counts elements of the view. Some libraries divide by the
 * size of a view, so an empty one is not asked about. */
static struct mpi_access begin(mpi_handle handle, enum direction direction, int64_t place)
{
    struct mpi_file *file = mpi_file_find(handle);

    if (!file || !site_is_traced(file->node) || file->spread == 0 ||
        (place == OWN_POINTER && mpi.File_get_position(handle, &place) != MPI_OK))
        place = UNKNOWN_PLACE;
    return (struct mpi_access){file, direction, .start = clock_ticks(), .offset = place};
}

/* Only once the call has succeeded, so that a bad offset reaches the error handler once. */
static void locate(struct mpi_access *access)
{
    if (access->offset < 0 ||
        mpi.File_get_byte_offset(access->file->handle, access->offset, &access->offset) != MPI_OK)
        access->offset = UNKNOWN_PLACE;
}

static void add_time(const struct stats_update *update, const struct mpi_access *access)
{
    if (access->direction == IO_READ)
        record_span(update, BUSY_READING, MPIIO_F_READ_TIME_AT, MPIIO_F_READ_START_TIMESTAMP_AT,
                    MPIIO_F_READ_END_TIMESTAMP_AT, access->start, access->end);
    else
        record_span(update, BUSY_WRITING, MPIIO_F_WRITE_TIME_AT, MPIIO_F_WRITE_START_TIMESTAMP_AT,
                    MPIIO_F_WRITE_END_TIMESTAMP_AT, access->start, access->end);
}

static bool begin_update(struct stats_update *update, const struct mpi_access *access)
{
    if (!record_update_begin(update, access->file->node, access->file->stamp))
        return false;
    if (stats_update_reach(
            update, BY_DIRECTION(access->direction, MPIIO_F_READ_TIME_AT, MPIIO_F_WRITE_TIME_AT)))
        return true;

    record_update_end(update);
    return false;
}

/* An access spans the wider of its extent in memory and its stretch of the file's view. */
static void measure(struct mpi_access *access, int64_t count, mpi_handle type)
{
    int64_t size = 0;
    int64_t lower = 0;
    int64_t extent = 0;

    mpi.Type_size_x(type, &size);
    mpi.Type_get_extent_x(type, &lower, &extent);
    access->bytes = (uint64_t)count * (uint64_t)size;

    double in_file = (double)access->bytes * access->file->spread;
    double in_memory = (double)count * (double)extent;
    double span = in_file > in_memory ? in_file : in_memory;

    access->span = span < 0x1p63 ? (uint64_t)span : UINT64_MAX;
}

/* Counts all but its bytes. False if it failed or is not counted. */
static bool count_call(struct mpi_access *access, int result, enum manner manner, int64_t count,
                       mpi_handle type)
{
    struct stats_update update;

    access->end = clock_ticks();
    if (!access->file || result != MPI_OK)
        return false;

    /* With nothing to move, libraries accept even the null datatype, which can't be asked about. */
    unsigned constructor = count > 0 ? mpi_constructor_of(type) : 0;

    if (count > 0)
        measure(access, count, type);
    locate(access);
    if (!begin_update(&update, access))
        return false;

    stats_add_after(&update, manner, access->direction, 1);
    if (count > 0)
        mpi_add_constructor(&update, constructor);
    add_time(&update, access);
    record_update_end(&update);
    return true;
}

static void *status_to_fill(void *status, struct mpi_status *spare)
{
    return status == mpi.no_status ? spare : status;
}

#define BLOCKING(name, direction, manner, place, parameters, arguments)    \
    INTERPOSE_MPI(name, parameters, arguments)                             \
    {                                                                      \
        struct mpi_status spare = {0};                                     \
        struct mpi_access access = begin(handle, direction, place);        \
                                                                           \
        if ((direction) == IO_READ && access.file)                         \
            last = status_to_fill(last, &spare);                           \
                                                                           \
        int result = next arguments;                                       \
                                                                           \
        if (count_call(&access, result, manner, count, type))              \
            mpi_count_bytes(&access, BY_DIRECTION(direction, last, NULL)); \
        return result;                                                     \
    }

#define POSTING(name, direction, manner, place, parameters, arguments) \
    INTERPOSE_MPI(name, parameters, arguments)                         \
    {                                                                  \
        struct mpi_access access = begin(handle, direction, place);    \
        int result = next arguments;                                   \
                                                                       \
        if (count_call(&access, result, manner, count, type) &&        \
            ((direction) == IO_WRITE || !requests_add(&access, last))) \
            mpi_count_bytes(&access, NULL);                            \
        return result;                                                 \
    }

#define BEGINNING(name, direction, manner, place, parameters, arguments) \
    INTERPOSE_MPI(name, parameters, arguments)                           \
    {                                                                    \
        struct mpi_access access = begin(handle, direction, place);      \
        int result = next arguments;                                     \
                                                                         \
        if (!count_call(&access, result, manner, count, type))           \
            return result;                                               \
        if ((direction) == IO_READ)                                      \
            access.file->split = access;                                 \
        else                                                             \
            mpi_count_bytes(&access, NULL);                              \
        return result;                                                   \
    }

/* The shapes of their parameters. `last` is a status or a request. */
#define AT_POINTER(KIND, name, direction, manner, place, counted)                     \
    KIND(name, direction, manner, place,                                              \
         (mpi_handle handle, void *data, counted count, mpi_handle type, void *last), \
         (handle, data, count, type, last))
#define AT_OFFSET(KIND, name, direction, manner, place, counted)                         \
    KIND(name, direction, manner, place,                                                 \
         (mpi_handle handle, int64_t offset, void *data, counted count, mpi_handle type, \
          void *last),                                                                   \
         (handle, offset, data, count, type, last))
#define SPLIT_AT_POINTER(KIND, name, direction, manner, place, counted)   \
    KIND(name, direction, manner, place,                                  \
         (mpi_handle handle, void *data, counted count, mpi_handle type), \
         (handle, data, count, type))
#define SPLIT_AT_OFFSET(KIND, name, direction, manner, place, counted)                    \
    KIND(name, direction, manner, place,                                                  \
         (mpi_handle handle, int64_t offset, void *data, counted count, mpi_handle type), \
         (handle, offset, data, count, type))

/* A read and a write, each also in its large-count form. */
#define FAMILY(KIND, SHAPE, manner, place, reader, writer)          \
    SHAPE(KIND, File_##reader, IO_READ, manner, place, int)         \
    SHAPE(KIND, File_##writer, IO_WRITE, manner, place, int)        \
    SHAPE(KIND, File_##reader##_c, IO_READ, manner, place, int64_t) \
    SHAPE(KIND, File_##writer##_c, IO_WRITE, manner, place, int64_t)

FAMILY(BLOCKING, AT_POINTER, INDEPENDENT, OWN_POINTER, read, write)
FAMILY(BLOCKING, AT_POINTER, INDEPENDENT, UNKNOWN_PLACE, read_shared, write_shared)
FAMILY(BLOCKING, AT_OFFSET, INDEPENDENT, offset, read_at, write_at)
FAMILY(BLOCKING, AT_POINTER, COLLECTIVE, OWN_POINTER, read_all, write_all)
FAMILY(BLOCKING, AT_POINTER, COLLECTIVE, UNKNOWN_PLACE, read_ordered, write_ordered)
FAMILY(BLOCKING, AT_OFFSET, COLLECTIVE, offset, read_at_all, write_at_all)
FAMILY(POSTING, AT_POINTER, NONBLOCKING, OWN_POINTER, iread, iwrite)
FAMILY(POSTING, AT_POINTER, NONBLOCKING, UNKNOWN_PLACE, iread_shared, iwrite_shared)
FAMILY(POSTING, AT_POINTER, NONBLOCKING, OWN_POINTER, iread_all, iwrite_all)
FAMILY(POSTING, AT_OFFSET, NONBLOCKING, offset, iread_at, iwrite_at)
FAMILY(POSTING, AT_OFFSET, NONBLOCKING, offset, iread_at_all, iwrite_at_all)
FAMILY(BEGINNING, SPLIT_AT_POINTER, SPLIT, OWN_POINTER, read_all_begin, write_all_begin)
FAMILY(BEGINNING, SPLIT_AT_POINTER, SPLIT, UNKNOWN_PLACE, read_ordered_begin, write_ordered_begin)
FAMILY(BEGINNING, SPLIT_AT_OFFSET, SPLIT, offset, read_at_all_begin, write_at_all_begin)

/* The wait for a split collective is that operation's time too. */
static int ended(struct mpi_access *waiting, const void *status, int result)
{
    struct mpi_file *file = waiting->file;
    struct stats_update update;

    waiting->end = clock_ticks();
    if (file && begin_update(&update, waiting)) {
        add_time(&update, waiting);
        record_update_end(&update);
    }
    if (file && waiting->direction == IO_READ && file->split.file) {
        mpi_count_bytes(&file->split, result == MPI_OK ? status : NULL);
        file->split.file = NULL;
    }
    return result;
}

#define ENDING(name, direction)                                               \
    INTERPOSE_MPI(File_##name, (mpi_handle handle, void *data, void *status), \
                  (handle, data, status))                                     \
    {                                                                         \
        struct mpi_status spare = {0};                                        \
        struct mpi_access waiting = begin(handle, direction, UNKNOWN_PLACE);  \
                                                                              \
        status = status_to_fill(status, &spare);                              \
        return ended(&waiting, status, next(handle, data, status));           \
    }

ENDING(read_all_end, IO_READ)
ENDING(read_at_all_end, IO_READ)
ENDING(read_ordered_end, IO_READ)
ENDING(write_all_end, IO_WRITE)
ENDING(write_at_all_end, IO_WRITE)
ENDING(write_ordered_end, IO_WRITE)
