/* MPI-IO's reads and writes. A write that succeeds has moved all its bytes. A read may meet the end
 * of the file, so its bytes come from its status, whenever that is filled in. */
#include "io_probes/late_binding.h"
#include "io_probes/mpi/file.h"
#include "io_probes/mpi/kinds.h"
#include "io_probes/stub.h"

_Static_assert(MPIIO_READING == IO_READ && MPIIO_WRITING == IO_WRITE, "a trait is a direction");

/* A stub's traits. */
enum { MANNER, PLACE, DIRECTION, IS_LARGE };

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
HOT_INLINE struct mpi_access begin(mpi_handle handle, enum direction direction, int64_t place)
{
    struct mpi_file *file = mpi_file_find(handle);

    if (!file || !breakdown_is_traced(file->node) || file->spread == 0 ||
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

HOT_INLINE void add_time(const struct stats_update *update, const struct mpi_access *access)
{
    if (access->direction == IO_READ)
        record_span(update, BUSY_READING, MPIIO_F_READ_TIME_AT, MPIIO_F_READ_START_TIMESTAMP_AT,
                    MPIIO_F_READ_END_TIMESTAMP_AT, access->start, access->end);
    else
        record_span(update, BUSY_WRITING, MPIIO_F_WRITE_TIME_AT, MPIIO_F_WRITE_START_TIMESTAMP_AT,
                    MPIIO_F_WRITE_END_TIMESTAMP_AT, access->start, access->end);
    stacks_charge_library(update, IN_MPIIO, access->start, access->end);
}

HOT_INLINE bool begin_update(struct stats_update *update, const struct mpi_access *access)
{
    if (!record_update_begin(update, access->file->node, access->file->stamp))
        return false;
    if (stats_update_reach(
            update, BY_DIRECTION(access->direction, MPIIO_F_READ_TIME_AT, MPIIO_F_WRITE_TIME_AT)))
        return true;

    record_update_end(update);
    return false;
}

struct type_facts {
    mpi_handle type;
    unsigned constructor;
    int64_t size;
    int64_t extent;
};

/* A named type is never freed, so what is known of the last one stays true. */
static const struct type_facts *facts_of(mpi_handle type)
{
    static THREAD_LOCAL struct type_facts last;
    int64_t lower = 0;

    if (last.type == type && last.constructor == MPIIO_TYPE_NAMED)
        return &last;

    last = (struct type_facts){.type = type, .constructor = mpi_constructor_of(type)};
    mpi.Type_size_x(type, &last.size);
    mpi.Type_get_extent_x(type, &lower, &last.extent);
    return &last;
}

/* An access spans the wider of its extent in memory and its stretch of the file's view. */
static void measure(struct mpi_access *access, int64_t count, const struct type_facts *type)
{
    access->bytes = (uint64_t)count * (uint64_t)type->size;

    double in_file = (double)access->bytes * access->file->spread;
    double in_memory = (double)count * (double)type->extent;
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
    const struct type_facts *facts = count > 0 ? facts_of(mpi_plain(&mpi, type)) : NULL;

    if (facts)
        measure(access, count, facts);
    locate(access);
    if (!begin_update(&update, access))
        return false;

    stats_add_after(&update, manner, access->direction, 1);
    if (facts)
        mpi_add_constructor(&update, facts->constructor);
    add_time(&update, access);
    record_update_end(&update);
    return true;
}

static void *status_to_fill(void *status, struct mpi_status *spare)
{
    return status == mpi.no_status ? spare : status;
}

static int64_t place_of(const struct stub_call *call)
{
    if (call->stub->traits[PLACE] == MPIIO_AT_OFFSET)
        return (int64_t)call->words[1];
    return call->stub->traits[PLACE] == MPIIO_AT_OWN_POINTER ? OWN_POINTER : UNKNOWN_PLACE;
}

/* After the handle and any offset come the data, its count and type, and a status or request. */
static uintptr_t *data_of(struct stub_call *call)
{
    return &call->words[call->stub->traits[PLACE] == MPIIO_AT_OFFSET ? 2 : 1];
}

static int transfer(struct stub_call *call, stub_function *next)
{
    static const enum manner manners[] = {[MPIIO_INDEPENDENT] = INDEPENDENT,
                                          [MPIIO_COLLECTIVE] = COLLECTIVE,
                                          [MPIIO_SPLIT] = SPLIT,
                                          [MPIIO_NONBLOCKING] = NONBLOCKING};
    const uint8_t *traits = call->stub->traits;
    enum manner manner = manners[traits[MANNER]];
    uintptr_t *rest = data_of(call);
    int64_t count = traits[IS_LARGE] ? (int64_t)rest[1] : (int)rest[1];
    bool reads = traits[DIRECTION] == MPIIO_READING;
    bool blocks = manner == INDEPENDENT || manner == COLLECTIVE;
    struct mpi_status spare = {0};
    struct mpi_access access = begin(call->words[0], traits[DIRECTION], place_of(call));

    if (reads && blocks && access.file)
        rest[3] = (uintptr_t)status_to_fill((void *)rest[3], &spare);

    int result = (int)stub_forward(call, next);

    if (!count_call(&access, result, manner, count, rest[2]))
        return result;

    if (reads && manner == SPLIT)
        access.file->split = access;
    else if (!reads || blocks || !requests_add(&access, (void *)rest[3]))
        mpi_count_bytes(&access, reads && blocks ? (void *)rest[3] : NULL);
    return result;
}

/* The wait for a split collective is that operation's time too. */
static int end_split(struct stub_call *call, stub_function *next)
{
    struct mpi_status spare = {0};
    struct mpi_access waiting = begin(call->words[0], call->stub->traits[DIRECTION], UNKNOWN_PLACE);
    void *status = status_to_fill((void *)call->words[2], &spare);
    struct mpi_file *file = waiting.file;
    struct stats_update update;

    call->words[2] = (uintptr_t)status;

    int result = (int)stub_forward(call, next);

    waiting.end = clock_ticks();
    if (file && begin_update(&update, &waiting)) {
        add_time(&update, &waiting);
        record_update_end(&update);
    }
    if (file && waiting.direction == IO_READ && file->split.file) {
        mpi_count_bytes(&file->split, result == MPI_OK ? status : NULL);
        file->split.file = NULL;
    }
    return result;
}

struct binding {
    void *function;
    bool is_narrowed;
};

/* Programs such as mpi4py use a large-count function if its symbol exists, and ours always does. If
 * the library lacks it, we do as they would, and call the ordinary one. */
static OUT_OF_LINE stub_function *find_next(struct binding *binding, const struct stub_call *call)
{
    const char *name = call->stub->name;
    char ordinary[sizeof "PMPI_File_write_ordered_begin_c"];

    if (!call->stub->traits[IS_LARGE] || late_find(name, call->caller))
        return mpi_bind(&binding->function, name, call->caller);

    *(char *)mempcpy(ordinary, name, strlen(name) - strlen("_c")) = '\0';
    STORE(binding->is_narrowed, true);
    return mpi_bind(&binding->function, ordinary, call->caller);
}

/* A count that doesn't fit becomes one that the library refuses. */
static void narrow_count(struct stub_call *call)
{
    uintptr_t *count = data_of(call) + 1;

    if (*count > INT32_MAX)
        *count = (uintptr_t)-1;
}

/* Where every stub of stubs.S leads. It does for them what MPI_ENTRY does for other functions. */
INTERNAL int mpi_enter_transfer(struct stub_call *call);

int mpi_enter_transfer(struct stub_call *call)
{
    static BULKY struct binding bindings[MOST_STUBS];
    const struct stub *stub = call->stub;
    struct binding *binding = &bindings[stub->number];
    uintptr_t frame = (uintptr_t)__builtin_dwarf_cfa();
    stub_function *next = FOLLOW(binding->function);

    if (UNLIKELY(!next))
        next = find_next(binding, call);
    if (UNLIKELY(LOAD(binding->is_narrowed)))
        narrow_count(call);
    if (frame < mpi_outermost || !mpi_is_known)
        return (int)stub_forward(call, next);

    mpi_outermost = frame;
    int result =
        stub->traits[MANNER] == MPIIO_SPLIT_END ? end_split(call, next) : transfer(call, next);
    mpi_outermost = 0;
    return result;
}
