#include "io_probes/pnetcdf/ids.h"

#include "base/buffer.h"
#include "base/warn.h"
#include "io_probes/files/object.h"
#include "io_probes/files/path.h"

#include <dlfcn.h>

enum { LONGEST_NAME = 256, FEW_DIMENSIONS = 64 };

#define LOAD_FUNCTION(name, ...) pnetcdf->name = dlsym(copy->handle, "ncmpi_" #name);
#define AND_HAS_FUNCTION(name, ...) &&pnetcdf->name

bool pnetcdf_load(struct library_copy *copy)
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

bool pnetcdf_enter_file(const struct pnetcdf *pnetcdf, int id, const char *name,
                        struct object *file)
{
    *file = (struct object){0};
    if (!object_name_file(file, LAYER_PNETCDF_FILE, path_without_driver(name)))
        return false;

    object_enter(key_of_file(pnetcdf, id), file);
    return true;
}

bool pnetcdf_file_of(const struct pnetcdf *pnetcdf, int id, struct object *file)
{
    return object_find(key_of_file(pnetcdf, id), file);
}

void pnetcdf_forget_file(const struct pnetcdf *pnetcdf, int id)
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

uint64_t pnetcdf_records(const struct pnetcdf *pnetcdf, int file_id)
{
    return length_of(pnetcdf, file_id, unlimited_dimension(pnetcdf, file_id));
}

static bool measure(const struct pnetcdf *pnetcdf, int file_id, int id, struct object *variable)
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

bool pnetcdf_variable_of(const struct pnetcdf *pnetcdf, int file_id, int id,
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
    if (!measure(pnetcdf, file_id, id, variable) ||
        !object_name_array(variable, LAYER_PNETCDF_VAR, &file, name))
        return false;

    object_enter(key_of_variable(pnetcdf, file_id, id), variable);
    return true;
}
