/* Each family of calls, typed and flexible, on a variable of its own: 4 x 6 doubles. Two files are
 * open at once, with the same ids for their variables. */
#include "test/truth/cases/truth_mpi.h"

#include <pnetcdf.h>

#define NC(call) CHECK(ncmpi_##call == NC_NOERR)

static int file;
static int dimensions[2];
static int *const ints = (int *)buf;

static MPI_Offset start[] = {0, 0};
static MPI_Offset count[] = {2, 3};
static MPI_Offset stride[] = {1, 2};
static MPI_Offset map[] = {3, 1};
static MPI_Offset *const starts[] = {start, (MPI_Offset[]){2, 0}};
static MPI_Offset *const counts[] = {count, (MPI_Offset[]){1, 4}};

/* The form, its elements, and its own arguments with a comma after each. */
#define FORMS(X, verb, ending, ...)                                       \
    X(verb##_var, ending, 24, (), __VA_ARGS__)                            \
    X(verb##_var1, ending, 1, (start, ), __VA_ARGS__)                     \
    X(verb##_vara, ending, 6, (start, count, ), __VA_ARGS__)              \
    X(verb##_vars, ending, 6, (start, count, stride, ), __VA_ARGS__)      \
    X(verb##_varm, ending, 6, (start, count, stride, map, ), __VA_ARGS__) \
    X(verb##_varn, ending, 10, (2, starts, counts, ), __VA_ARGS__)
#define SPREAD(...) __VA_ARGS__

#define DEFINE(name, ending, ...) define(#name #ending);
#define TYPED(name, ending, own, last) \
    NC(name##_int##ending(file, variable(#name #ending), SPREAD own ints SPREAD last));
#define FLEXIBLE(name, ending, elements, own, last) \
    NC(name##ending(file, variable(#name #ending), SPREAD own ints, elements, MPI_INT SPREAD last));
#define WAIT NC(wait_all(file, NC_REQ_ALL, NULL, NULL));
#define CALL(name, ending, elements, own, last) \
    TYPED(name, ending, own, last) FLEXIBLE(name, ending, elements, own, last)
#define POST(name, ending, elements, own, last) \
    TYPED(name, ending, own, last) WAIT FLEXIBLE(name, ending, elements, own, last) WAIT

#define COLLECTIVE(X) FORMS(X, put, _all, ()) FORMS(X, get, _all, ())
#define INDEPENDENT(X) FORMS(X, put, , ()) FORMS(X, get, , ())
#define POSTED(X) FORMS(X, iput, , (, NULL)) FORMS(X, iget, , (, NULL)) FORMS(X, bput, , (, NULL))

static void define(const char *name)
{
    int id;

    NC(def_var(file, name, NC_DOUBLE, 2, dimensions, &id));
    NC(def_var_fill(file, id, 0, &(double){0}));
}

static int variable(const char *name)
{
    int id;

    NC(inq_varid(file, name, &id));
    return id;
}

static void call_the_rest(void)
{
    int both[] = {variable("many_a"), variable("many_b")};
    MPI_Datatype filetype;

    NC(mput_vara_int_all(file, 2, both, starts, counts, (int *[]){ints, ints}));
    NC(mget_vara_all(file, 2, both, starts, counts, (void *[]){ints, ints + 6},
                     (MPI_Offset[]){6, 4}, (MPI_Datatype[]){MPI_INT, MPI_INT}));

    MPI(Type_contiguous(5, MPI_DOUBLE, &filetype));
    MPI(Type_commit(&filetype));
    NC(put_vard_all(file, variable("vard"), filetype, buf, 5, MPI_DOUBLE));
    NC(get_vard_all(file, variable("vard"), MPI_DATATYPE_NULL, buf, 0, MPI_DOUBLE));
    CHECK(ncmpi_put_vara_int_all(file, variable("vard"), start, (MPI_Offset[]){9, 9}, ints) < 0);
}

/* The fixed variable is not as long as the records make the other. */
static int begin_records(void)
{
    int other;
    int ids[2];
    int id;

    NC(create(MPI_COMM_WORLD, "records.nc", NC_CLOBBER, MPI_INFO_NULL, &other));
    NC(def_dim(other, "time", NC_UNLIMITED, &ids[0]));
    NC(def_dim(other, "x", 3, &ids[1]));
    NC(def_var(other, "growing", NC_SHORT, 2, ids, &id));
    NC(def_var(other, "fixed", NC_INT, 1, &ids[1], &id));
    NC(enddef(other));
    return other;
}

static void end_records(int other)
{
    NC(put_vara_int_all(other, 0, start, count, ints));
    NC(get_var_int_all(other, 0, ints));
    NC(put_var_int_all(other, 1, ints));
    NC(sync(other));
    NC(redef(other));
    NC(close(other));
}

/* NOLINTNEXTLINE(readability-function-cognitive-complexity,readability-function-size): a table. */
int main(void)
{
    mpi_start();

    int other = begin_records();

    NC(create(MPI_COMM_WORLD, "data.nc", NC_CLOBBER, MPI_INFO_NULL, &file));
    NC(def_dim(file, "y", 4, &dimensions[0]));
    NC(def_dim(file, "x", 6, &dimensions[1]));
    COLLECTIVE(DEFINE)
    INDEPENDENT(DEFINE)
    POSTED(DEFINE)
    define("many_a");
    define("many_b");
    define("vard");
    NC(enddef(file));

    COLLECTIVE(CALL)
    end_records(other);
    call_the_rest();

    NC(buffer_attach(file, 1 << 16));
    POSTED(POST)
    NC(buffer_detach(file));

    NC(begin_indep_data(file));
    INDEPENDENT(CALL)
    NC(put_vara(file, variable("vard"), start, count, ints, 0, MPI_INT));
    NC(wait(file, NC_REQ_ALL, NULL, NULL));
    NC(close(file));

    /* It gets the id of the first file, whose variables were other ones. */
    NC(open(MPI_COMM_WORLD, "data.nc", NC_NOWRITE, MPI_INFO_NULL, &file));
    CHECK(file == other);
    CHECK(ncmpi_wait(file, NC_REQ_ALL, NULL, NULL) < 0);
    NC(get_var_int_all(file, 0, ints));
    NC(close(file));
    MPI(Finalize());
}
