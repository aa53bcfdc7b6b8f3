/* Where every call into PnetCDF enters, and how it is counted. */
#include "io_probes/mpi/call.h"
#include "base/buffer.h"
#include "base/glibc.h"
#include "base/warn.h"
#include "io_probes/files/object.h"
#include "io_probes/files/path.h"
#include "io_probes/library_copy.h"
#include "io_probes/pnetcdf/kinds.h"
#include "stats/schema/pnetcdf.h"

#include <errno.h>
#include <string.h>

/* One copy of PnetCDF, and the files and variables that its ids stand for. Nothing is taken from
 * its header. Functions give false if there is nothing to count. */

/* A value that is out of its type's range fails alone: the rest of its call's data has moved. */
enum { PNETCDF_OK = 0, PNETCDF_OUT_OF_RANGE = -60 };

/* clang-format off */
#define PNETCDF_FUNCTIONS(X) \
    X(inq_dimlen, int file, int dimension, int64_t *length) \
    X(inq_get_size, int file, int64_t *bytes) \
    X(inq_nvars, int file, int *count) \
    X(inq_put_size, int file, int64_t *bytes) \
    X(inq_unlimdim, int file, int *dimension) \
    X(inq_var, int file, int variable, char *name, int *type, int *dimensions, int *ids, int *attributes)
/* clang-format on */

#define PNETCDF_FUNCTION_FIELD(name, ...) int (*name)(__VA_ARGS__);

struct pnetcdf {
    struct library_copy copy;
    PNETCDF_FUNCTIONS(PNETCDF_FUNCTION_FIELD)
};

enum { LONGEST_NAME = 256, FEW_DIMENSIONS = 64 };

#define LOAD_FUNCTION(name, ...) pnetcdf->name = LIBDL(dlsym)(copy->handle, "ncmpi_" #name);
#define AND_HAS_FUNCTION(name, ...) &&pnetcdf->name

/* The `load` of its struct library. */
static bool pnetcdf_load(struct library_copy *copy)
{
    struct pnetcdf *pnetcdf = (struct pnetcdf *)copy;

    PNETCDF_FUNCTIONS(LOAD_FUNCTION)
    if (true PNETCDF_FUNCTIONS(AND_HAS_FUNCTION))
        return true;

    WARN("this PnetCDF lacks a query that we need: only the calls beneath it are counted");
    return false;
}

static struct object_key key_of_file(const struct pnetcdf *pnetcdf, int id)
{
    return (struct object_key){pnetcdf, {(uint32_t)id, UINT64_MAX}};
}

static struct object_key key_of_variable(const struct pnetcdf *pnetcdf, int file_id, int id)
{
    return (struct object_key){pnetcdf, {(uint32_t)file_id, (uint32_t)id}};
}

static bool pnetcdf_enter_file(const struct pnetcdf *pnetcdf, int id, const char *name,
                               struct object *file)
{
    *file = (struct object){0};
    if (!object_name_file(file, LAYER_PNETCDF_FILE, path_without_driver(name)))
        return false;

    object_enter(key_of_file(pnetcdf, id), file);
    return true;
}

static bool pnetcdf_file_of(const struct pnetcdf *pnetcdf, int id, struct object *file)
{
    return object_find(key_of_file(pnetcdf, id), file);
}

/* With its variables. The file must still be open, as afterwards its id may be another's. */
static void pnetcdf_forget_file(const struct pnetcdf *pnetcdf, int id)
{
    int count = 0;

    pnetcdf->inq_nvars(id, &count);
    for (int variable = 0; variable < count; variable++)
        object_forget(key_of_variable(pnetcdf, id, variable));
    object_forget(key_of_file(pnetcdf, id));
}

static uint64_t length_of(const struct pnetcdf *pnetcdf, int file_id, int dimension)
{
    int64_t length = 0;

    pnetcdf->inq_dimlen(file_id, dimension, &length);
    return (uint64_t)length;
}

static int unlimited_dimension(const struct pnetcdf *pnetcdf, int file_id)
{
    int dimension = -1;

    pnetcdf->inq_unlimdim(file_id, &dimension);
    return dimension;
}

/* The present length of a file's unlimited dimension. */
static uint64_t pnetcdf_records(const struct pnetcdf *pnetcdf, int file_id)
{
    return length_of(pnetcdf, file_id, unlimited_dimension(pnetcdf, file_id));
}

static bool measure_variable(const struct pnetcdf *pnetcdf, int file_id, int id,
                             struct object *variable)
{
    struct buffer memory = {0};
    int few[FEW_DIMENSIONS];
    int *ids = variable->dimensions <= FEW_DIMENSIONS
                   ? few
                   : (int *)buffer_reserve(&memory, variable->dimensions * sizeof *ids);
    bool is_known = ids && pnetcdf->inq_var(file_id, id, NULL, NULL, NULL, ids, NULL) == PNETCDF_OK;

    variable->has_records =
        is_known && variable->dimensions > 0 && ids[0] == unlimited_dimension(pnetcdf, file_id);
    variable->points = 1;
    for (size_t d = variable->has_records; is_known && d < variable->dimensions; d++)
        variable->points *= length_of(pnetcdf, file_id, ids[d]);

    buffer_free(&memory);
    return is_known;
}

/* A variable is entered when it is first met, since a program may know its id without asking. */
static bool pnetcdf_variable_of(const struct pnetcdf *pnetcdf, int file_id, int id,
                                struct object *variable)
{
    /* By type: byte, char, short, int, float, double, ubyte, ushort, uint, int64 and uint64. */
    static const uint8_t sizes[] = {0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    char name[LONGEST_NAME + 1];
    struct object file;
    int dimensions = 0;
    int type = 0;

    if (object_find(key_of_variable(pnetcdf, file_id, id), variable))
        return true;
    if (id < 0 || !pnetcdf_file_of(pnetcdf, file_id, &file) ||
        pnetcdf->inq_var(file_id, id, name, &type, &dimensions, NULL, NULL) != PNETCDF_OK)
        return false;

    *variable = (struct object){.dimensions = (uint64_t)dimensions,
                                .element_size = (size_t)type < sizeof sizes ? sizes[type] : 0};
    if (!measure_variable(pnetcdf, file_id, id, variable) ||
        !object_name_array(variable, LAYER_PNETCDF_VAR, &file, name))
        return false;

    object_enter(key_of_variable(pnetcdf, file_id, id), variable);
    return true;
}

/* A call that has returned, and is to be counted. */
struct pnetcdf_call {
    const struct pnetcdf *pnetcdf;
    unsigned kind; /* these three are the stub's traits (kinds.h) */
    unsigned form;
    unsigned flags;
    const uintptr_t *words;
    int result;
    uint64_t start;
    uint64_t end;
};

/* Calls on variables. Their bytes are the elements asked for, at their stored size. A nonblocking
 * call counts when it is posted. */

static const struct object_places places = OBJECT_PLACES(PNETCDF_VAR, PNETCDF_VAR_NDIMS);

/* Its arguments from the variable's id on. Each form has those of the one before, and more. */
enum { AT_START = 1, AT_COUNTS, AT_STRIDES, AT_MAP, AT_LAST = AT_MAP + 3 };
enum { LIST_LENGTH = 1, LIST_COUNTS = 3 };
enum { FILE_TYPE = 1 };

/* A flexible call's count of buffer elements, whose datatype follows. */
static const uint8_t buffer_count_at[] = {
    [PNETCDF_WHOLE] = 2,  [PNETCDF_ELEMENT] = 3, [PNETCDF_SUBARRAY] = 4, [PNETCDF_STRIDED] = 5,
    [PNETCDF_MAPPED] = 6, [PNETCDF_LIST] = 5,    [PNETCDF_FILE_TYPE] = 3};

static bool begin_update(struct stats_update *update, const struct object *variable)
{
    if (!object_update_begin(update, variable, &places))
        return false;

    stats_max(update, PNETCDF_VAR_IS_RECORD_VAR_AT, variable->has_records);
    return true;
}

/* The call's `form` tells which argument gets the variable's id. */
static void count_naming(const struct pnetcdf_call *call)
{
    const int *id = (const int *)call->words[call->form];
    struct stats_update update;
    struct object variable;

    if (call->result != PNETCDF_OK || !id ||
        !pnetcdf_variable_of(call->pnetcdf, (int)call->words[0], *id, &variable) ||
        !begin_update(&update, &variable))
        return;

    stats_add(&update, PNETCDF_VAR_OPENS_AT, 1);
    record_span(&update, BUSY_OTHERWISE, PNETCDF_VAR_F_META_TIME_AT,
                PNETCDF_VAR_F_OPEN_START_TIMESTAMP_AT, PNETCDF_VAR_F_OPEN_END_TIMESTAMP_AT,
                call->start, call->end);
    record_update_end(&update);
}

/* No counts mean one element. */
static uint64_t product(const int64_t *counts, uint64_t dimensions)
{
    uint64_t points = 1;

    for (size_t d = 0; counts && d < dimensions; d++)
        points *= (uint64_t)counts[d];
    return points;
}

static uint64_t points_of_list(const uintptr_t *words, uint64_t dimensions)
{
    const int64_t *const *counts = (const int64_t *const *)words[LIST_COUNTS];
    uint64_t points = 0;

    for (int i = 0; i < (int)words[LIST_LENGTH]; i++)
        points += product(counts ? counts[i] : NULL, dimensions);
    return points;
}

/* Of more than five dimensions, the last five are noted. */
static void note_shape(struct object_access *access, unsigned form, const uintptr_t *words,
                       uint64_t dimensions)
{
    const int64_t *counts = (const int64_t *)words[AT_COUNTS];
    const int64_t *strides = (const int64_t *)words[AT_STRIDES];
    size_t first = dimensions > SHAPE_DIMENSIONS ? dimensions - SHAPE_DIMENSIONS : 0;

    for (size_t d = first; counts && d < dimensions; d++) {
        access->lengths[d - first] = (uint64_t)counts[d];
        if (form != PNETCDF_SUBARRAY)
            access->strides[d - first] = strides ? (uint64_t)strides[d] : 1;
    }
}

static bool is_type(uintptr_t word)
{
    return mpi_is_known && mpi_plain(&mpi, word) != mpi.no_type;
}

static uint64_t size_of_type(uintptr_t word)
{
    int64_t size = 0;

    if (is_type(word))
        mpi.Type_size_x(word, &size);
    else if (!mpi_is_known)
        spool_count_missed();
    return (uint64_t)size;
}

/* PnetCDF accepts a flexible call with an empty buffer whatever it selects, and moves nothing. */
static bool has_empty_buffer(const struct pnetcdf_call *call, const uintptr_t *words)
{
    unsigned at = buffer_count_at[call->form];

    return (call->flags & PNETCDF_IS_FLEXIBLE) && words[at] == 0 && is_type(words[at + 1]);
}

static void measure(struct object_access *access, const struct pnetcdf_call *call,
                    const uintptr_t *words, const struct object *variable)
{
    unsigned form = call->form;
    uint64_t points = 1;

    if (form == PNETCDF_FILE_TYPE) {
        access->bytes = size_of_type(words[FILE_TYPE]);
        return;
    }

    if (form == PNETCDF_WHOLE) {
        points = variable->points;
        if (variable->has_records)
            points *= pnetcdf_records(call->pnetcdf, (int)call->words[0]);
    } else if (form == PNETCDF_LIST) {
        points = points_of_list(words, variable->dimensions);
    } else if (form != PNETCDF_ELEMENT) {
        points = product((const int64_t *)words[AT_COUNTS], variable->dimensions);
        note_shape(access, form, words, variable->dimensions);
    }
    access->bytes = points * variable->element_size;
}

static unsigned place_of_manner(const struct pnetcdf_call *call, enum direction direction)
{
    if (call->kind > PNETCDF_GET)
        return BY_DIRECTION(direction, PNETCDF_VAR_NB_READS_AT, PNETCDF_VAR_NB_WRITES_AT);
    if (call->flags & PNETCDF_IS_COLLECTIVE)
        return BY_DIRECTION(direction, PNETCDF_VAR_COLL_READS_AT, PNETCDF_VAR_COLL_WRITES_AT);
    return BY_DIRECTION(direction, PNETCDF_VAR_INDEP_READS_AT, PNETCDF_VAR_INDEP_WRITES_AT);
}

/* `words` start with the id of the variable, which is one of the call's `count`. */
static void count_variable(const struct pnetcdf_call *call, const uintptr_t *words, size_t index,
                           size_t count)
{
    static const unsigned forms[] = {[PNETCDF_PUT] = PNETCDF_VAR_PUT_VAR_AT,
                                     [PNETCDF_GET] = PNETCDF_VAR_GET_VAR_AT,
                                     [PNETCDF_IPUT] = PNETCDF_VAR_IPUT_VAR_AT,
                                     [PNETCDF_IGET] = PNETCDF_VAR_IGET_VAR_AT,
                                     [PNETCDF_BPUT] = PNETCDF_VAR_BPUT_VAR_AT};
    struct object_access access = {
        .direction = call->kind == PNETCDF_GET || call->kind == PNETCDF_IGET ? IO_READ : IO_WRITE};
    struct stats_update update;
    struct object variable;

    if (!pnetcdf_variable_of(call->pnetcdf, (int)call->words[0], (int)words[0], &variable))
        return;

    if (!has_empty_buffer(call, words))
        measure(&access, call, words, &variable);
    object_share_time(&access, call->start, call->end, index, count);
    if (!begin_update(&update, &variable))
        return;

    if (object_add_access(&update, &places, &access)) {
        stats_add(&update, place_of_manner(call, access.direction), 1);
        stats_add_after(&update, forms[call->kind], call->form, 1);
    }
    record_update_end(&update);
}

/* Such a call has an array in the place of each argument. */
static void count_many(const struct pnetcdf_call *call)
{
    const uintptr_t *arrays = call->words + 2;
    unsigned buffer_count = buffer_count_at[call->form];
    unsigned last = call->flags & PNETCDF_IS_FLEXIBLE ? buffer_count : buffer_count - 1;
    int count = (int)call->words[1];

    for (int i = 0; i < count; i++) {
        uintptr_t words[AT_LAST + 1] = {(uintptr_t)((const int *)arrays[0])[i]};

        for (unsigned at = 1; at <= last; at++)
            words[at] = arrays[at] ? ((const uintptr_t *)arrays[at])[i] : 0;
        if (last == buffer_count && mpi_is_known && arrays[last + 1])
            memcpy(&words[last + 1], (const char *)arrays[last + 1] + (size_t)i * mpi.handle_size,
                   mpi.handle_size);
        count_variable(call, words, (size_t)i, (size_t)count);
    }
}

static void count_transfer(const struct pnetcdf_call *call)
{
    if (call->result != PNETCDF_OK && call->result != PNETCDF_OUT_OF_RANGE)
        return;

    if (call->flags & PNETCDF_IS_OF_MANY)
        count_many(call);
    else
        count_variable(call, call->words + 1, 0, 1);
}

/* Calls on files, and the entry of every call. */

/* The word of a file's state for its waits. Files have no reads to time. */
enum { BUSY_WAITING = BUSY_READING };

/* What a file that is about to be closed has to tell. */
struct closing {
    struct object file;
    int64_t bytes_read;
    int64_t bytes_written;
};

static void count_open(const struct pnetcdf_call *call)
{
    struct stats_update update;
    struct object file;

    if (call->result != PNETCDF_OK ||
        !pnetcdf_enter_file(call->pnetcdf, *(const int *)call->words[4],
                            (const char *)call->words[1], &file) ||
        !record_update_begin(&update, file.node, file.stamp))
        return;

    stats_add(&update,
              call->kind == PNETCDF_CREATE ? PNETCDF_FILE_CREATES_AT : PNETCDF_FILE_OPENS_AT, 1);
    record_span(&update, BUSY_OTHERWISE, PNETCDF_FILE_F_META_TIME_AT,
                PNETCDF_FILE_F_OPEN_START_TIMESTAMP_AT, PNETCDF_FILE_F_OPEN_END_TIMESTAMP_AT,
                call->start, call->end);
    stacks_charge_library(&update, ABOVE_MPIIO, call->start, call->end);
    record_update_end(&update);
}

static void add_wait(const struct stats_update *update, const struct pnetcdf_call *call)
{
    if (call->result != PNETCDF_OK)
        stats_add(update, PNETCDF_FILE_WAIT_FAILURES_AT, 1);
    else if (call->kind == PNETCDF_WAIT)
        stats_add(update, PNETCDF_FILE_INDEP_WAITS_AT, 1);
    else
        stats_add(update, PNETCDF_FILE_COLL_WAITS_AT, 1);

    record_span(update, BUSY_WAITING, PNETCDF_FILE_F_WAIT_TIME_AT,
                PNETCDF_FILE_F_WAIT_START_TIMESTAMP_AT, PNETCDF_FILE_F_WAIT_END_TIMESTAMP_AT,
                call->start, call->end);
}

static void count_on_file(const struct pnetcdf_call *call)
{
    unsigned kind = call->kind;
    struct stats_update update;
    struct object file;

    if (!pnetcdf_file_of(call->pnetcdf, (int)call->words[0], &file) ||
        !record_update_begin(&update, file.node, file.stamp))
        return;

    if (kind == PNETCDF_WAIT || kind == PNETCDF_WAIT_ALL) {
        add_wait(&update, call);
    } else if (call->result == PNETCDF_OK) {
        stats_add(&update, PNETCDF_FILE_REDEFS_AT, kind == PNETCDF_REDEF);
        stats_add(&update, PNETCDF_FILE_SYNCS_AT, kind == PNETCDF_SYNC);
        stats_add_busy_time(&update, PNETCDF_FILE_F_META_TIME_AT, &file.node->state[BUSY_OTHERWISE],
                            call->start, call->end);
    }
    stacks_charge_library(&update, ABOVE_MPIIO, call->start, call->end);
    record_update_end(&update);
}

/* Even a close that reports an error gives up the id. */
static bool begin_close(const struct pnetcdf *pnetcdf, int id, struct closing *closing)
{
    *closing = (struct closing){0};
    if (!pnetcdf_file_of(pnetcdf, id, &closing->file))
        return false;

    pnetcdf->inq_get_size(id, &closing->bytes_read);
    pnetcdf->inq_put_size(id, &closing->bytes_written);
    pnetcdf_forget_file(pnetcdf, id);
    return true;
}

static void count_close(const struct pnetcdf_call *call, const struct closing *closing)
{
    struct stats_update update;

    if (!record_update_begin(&update, closing->file.node, closing->file.stamp))
        return;

    stats_add(&update, PNETCDF_FILE_BYTES_READ_AT, (uint64_t)closing->bytes_read);
    stats_add(&update, PNETCDF_FILE_BYTES_WRITTEN_AT, (uint64_t)closing->bytes_written);
    record_span(&update, BUSY_OTHERWISE, PNETCDF_FILE_F_META_TIME_AT,
                PNETCDF_FILE_F_CLOSE_START_TIMESTAMP_AT, PNETCDF_FILE_F_CLOSE_END_TIMESTAMP_AT,
                call->start, call->end);
    stacks_charge_library(&update, ABOVE_MPIIO, call->start, call->end);
    record_update_end(&update);
}

/* Where every stub of stubs.S leads. */
INTERNAL intptr_t pnetcdf_enter(const struct stub_call *entered);

intptr_t pnetcdf_enter(const struct stub_call *entered)
{
    static BULKY struct library_copies copies;
    static const struct library library = {
        "ncmpi_",           "ncmpi_inq_libvers", sizeof(struct pnetcdf),
        LAYER_PNETCDF_FILE, pnetcdf_load,        &copies};
    struct library_copy *copy;
    stub_function *next = library_bind(&library, entered, &copy);

    if (!next)
        return -1;
    if (!copy->is_counted)
        return stub_forward(entered, next);

    const uint8_t *traits = entered->stub->traits;
    unsigned kind = traits[0];
    struct pnetcdf_call call = {(const struct pnetcdf *)copy, kind, traits[1], traits[2],
                                .words = entered->words};
    struct closing closing;
    bool closes = kind == PNETCDF_CLOSE && begin_close(call.pnetcdf, (int)call.words[0], &closing);

    call.start = record_clock();
    call.result = (int)stub_forward(entered, next);
    call.end = clock_ticks();

    int program_errno = errno;

    if (kind < PNETCDF_NAME_VARIABLE)
        count_transfer(&call);
    else if (kind == PNETCDF_NAME_VARIABLE)
        count_naming(&call);
    else if (kind == PNETCDF_CREATE || kind == PNETCDF_OPEN)
        count_open(&call);
    else if (closes)
        count_close(&call, &closing);
    else
        count_on_file(&call);

    errno = program_errno;
    return call.result;
}
