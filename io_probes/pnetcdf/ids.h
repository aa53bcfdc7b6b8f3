/* One copy of PnetCDF, and the files and variables that its ids stand for. Nothing is taken from
 * its header. Functions give false if there is nothing to count. */
#ifndef IOTREE_IO_PROBES_PNETCDF_IDS_H
#define IOTREE_IO_PROBES_PNETCDF_IDS_H

#include "io_probes/files/object.h"
#include "io_probes/library_copy.h"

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

/* The `load` of its struct library. */
bool pnetcdf_load(struct library_copy *copy);

bool pnetcdf_enter_file(const struct pnetcdf *pnetcdf, int id, const char *name,
                        struct object *file);
bool pnetcdf_file_of(const struct pnetcdf *pnetcdf, int id, struct object *file);

/* A variable is entered when it is first met, since a program may know its id without asking. */
bool pnetcdf_variable_of(const struct pnetcdf *pnetcdf, int file_id, int id,
                         struct object *variable);

/* With its variables. The file must still be open, as afterwards its id may be another's. */
void pnetcdf_forget_file(const struct pnetcdf *pnetcdf, int id);

/* The present length of a file's unlimited dimension. */
uint64_t pnetcdf_records(const struct pnetcdf *pnetcdf, int file_id);

#endif
