/* Datatypes, hints, prefixes, errors and own counters on two ranks, and a file that is closed from
 * within MPI_Finalize. */
#include "test/truth/cases/truth_mpi.h"

#include <iotree/iotree.h>

static MPI_Info hint(const char *key, const char *value)
{
    MPI_Info info;

    MPI(Info_create(&info));
    MPI(Info_set(info, key, value));
    return info;
}

static void write_one(MPI_File file, MPI_Datatype *type)
{
    MPI(Type_commit(type));
    MPI(File_write_at(file, 0, buf, 1, *type, MPI_STATUS_IGNORE));
    MPI(Type_free(type));
}

/* Each moves 8 bytes. Only the vector spans more than 100. */
static void use_types(void)
{
    const int ones[] = {1, 1};
    const int places[] = {0, 2};
    const MPI_Aint bytes[] = {0, 8};
    const MPI_Datatype ints[] = {MPI_INT, MPI_INT};
    const int four = 4;
    const int block = MPI_DISTRIBUTE_BLOCK;
    const int plain = MPI_DISTRIBUTE_DFLT_DARG;
    MPI_File file = mpi_create(MPI_COMM_SELF, "types");
    MPI_Datatype types[12];

    MPI(Type_dup(MPI_DOUBLE, &types[0]));
    MPI(Type_contiguous(2, MPI_INT, &types[1]));
    MPI(Type_vector(2, 1, 500, MPI_INT, &types[2]));
    MPI(Type_create_hvector(2, 1, 8, MPI_INT, &types[3]));
    MPI(Type_indexed(2, ones, places, MPI_INT, &types[4]));
    MPI(Type_create_hindexed(2, ones, bytes, MPI_INT, &types[5]));
    MPI(Type_create_indexed_block(2, 1, places, MPI_INT, &types[6]));
    MPI(Type_create_hindexed_block(2, 1, bytes, MPI_INT, &types[7]));
    MPI(Type_create_struct(2, ones, bytes, ints, &types[8]));
    MPI(Type_create_subarray(1, &four, &places[1], ones, MPI_ORDER_C, MPI_INT, &types[9]));
    MPI(Type_create_darray(2, 0, 1, &four, &block, &plain, &places[1], MPI_ORDER_C, MPI_INT,
                           &types[10]));
    MPI(Type_create_resized(MPI_DOUBLE, 0, 16, &types[11]));

    for (int i = 0; i < 12; i++)
        write_one(file, &types[i]);
    MPI(File_write_at(file, 0, buf, 1, MPI_DOUBLE, MPI_STATUS_IGNORE));
    MPI(File_close(&file));
}

/* Rank 1 writes, and both read. */
static void use_hints(int rank)
{
    MPI_File file = mpi_create(MPI_COMM_WORLD, "hinted");

    MPI(File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "native", hint("at_view", "1")));
    MPI(File_set_info(file, hint("at_set_info", "2")));
    MPI(File_write_at_all(file, 0, buf, rank * 300, MPI_BYTE, MPI_STATUS_IGNORE));
    MPI(File_close(&file));

    MPI(File_open(MPI_COMM_WORLD, "hinted", MPI_MODE_RDONLY, hint("at_open", "3"), &file));
    MPI(File_read(file, buf, 300, MPI_BYTE, MPI_STATUS_IGNORE));
    CHECK(MPI_File_write(file, buf, 1, MPI_BYTE, MPI_STATUS_IGNORE) != MPI_SUCCESS);
    MPI(File_close(&file));
}

static void count_own(int rank)
{
    static const iotree_counter_t counters[] = {{"steps", IOTREE_COUNT, IOTREE_SUM, "all"},
                                                {"peak", IOTREE_COUNT, IOTREE_MAX, "most"}};
    iotree_class_t *cls;
    iotree_node_t *node;

    CHECK(iotree_class_register(&cls, "solver", NULL, counters, 2) == IOTREE_OK);
    CHECK(iotree_node_create(&node, cls, IOTREE_ROOT, "-cg") == IOTREE_OK);
    CHECK(iotree_add(node, 0, 10 + rank) == IOTREE_OK);
    CHECK(iotree_max(node, 1, 5 + rank) == IOTREE_OK);
}

static int close_last(MPI_Comm comm, int key, void *file, void *state)
{
    (void)comm, (void)key, (void)state;
    MPI(File_write_all(*(MPI_File *)file, buf, 7, MPI_BYTE, MPI_STATUS_IGNORE));
    write_file("from-callback", 9);
    return MPI_File_close(file);
}

int main(void)
{
    int rank = mpi_start();
    MPI_File file = mpi_create(MPI_COMM_WORLD, "ufs:prefixed");
    int key;

    MPI(File_write_at(file, rank * 50L, buf, 50, MPI_BYTE, MPI_STATUS_IGNORE));
    MPI(File_close(&file));
    CHECK(MPI_File_open(MPI_COMM_WORLD, "absent", MPI_MODE_RDONLY, MPI_INFO_NULL, &file) !=
          MPI_SUCCESS);

    if (rank == 1)
        use_types();
    use_hints(rank);
    count_own(rank);

    file = mpi_create(MPI_COMM_WORLD, "closed-last");
    MPI(Comm_create_keyval(MPI_COMM_NULL_COPY_FN, close_last, &key, NULL));
    MPI(Comm_set_attr(MPI_COMM_SELF, key, &file));
    MPI(Finalize());
}
