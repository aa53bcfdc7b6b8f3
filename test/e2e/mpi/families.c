/* Every family of MPI-IO's reads and writes on two ranks, each with a file of its own name. */
#include "test/truth/cases/truth_mpi.h"

#include <stdbool.h>

enum { WRITTEN = 1000, READ = 600, TOO_MUCH = 5000, MANY = 12 };

static int rank;
static MPI_File file;
static MPI_Request request;

/* How a call ends. `status` is that of the function that makes it. */
#define NOW(name, ...) MPI(File_##name(__VA_ARGS__, status))
#define WAITED(name, ...) (MPI(File_##name(__VA_ARGS__, &request)), MPI(Wait(&request, status)))
#define SPLIT(name, end, ...) (MPI(File_##name(__VA_ARGS__)), MPI(File_##end(file, buf, status)))

#define HERE file, buf, count, MPI_BYTE
#define THERE file, offset, buf, count, MPI_BYTE

/* clang-format off */
#define FAMILIES(X, op, c) \
    X(op##c,                 NOW(op##c, HERE)) \
    X(op##_shared##c,        NOW(op##_shared##c, HERE)) \
    X(op##_at##c,            NOW(op##_at##c, THERE)) \
    X(op##_all##c,           NOW(op##_all##c, HERE)) \
    X(op##_ordered##c,       NOW(op##_ordered##c, HERE)) \
    X(op##_at_all##c,        NOW(op##_at_all##c, THERE)) \
    X(i##op##c,              WAITED(i##op##c, HERE)) \
    X(i##op##_shared##c,     WAITED(i##op##_shared##c, HERE)) \
    X(i##op##_all##c,        WAITED(i##op##_all##c, HERE)) \
    X(i##op##_at##c,         WAITED(i##op##_at##c, THERE)) \
    X(i##op##_at_all##c,     WAITED(i##op##_at_all##c, THERE)) \
    X(op##_all_begin##c,     SPLIT(op##_all_begin##c, op##_all_end, HERE)) \
    X(op##_ordered_begin##c, SPLIT(op##_ordered_begin##c, op##_ordered_end, HERE)) \
    X(op##_at_all_begin##c,  SPLIT(op##_at_all_begin##c, op##_at_all_end, THERE))
/* clang-format on */

#if MPI_VERSION >= 4
#define FORMS(X, op) FAMILIES(X, op, ) FAMILIES(X, op, _c)
#else
#define FORMS(X, op) FAMILIES(X, op, )
#endif

#define FUNCTION(name, call)                                                \
    static void do_##name(MPI_Offset offset, int count, MPI_Status *status) \
    {                                                                       \
        (void)offset;                                                       \
        call;                                                               \
    }
#define LINE(name, call) {#name, do_##name},

FORMS(FUNCTION, read)
FORMS(FUNCTION, write)

static const struct family {
    const char *name;
    void (*call)(MPI_Offset offset, int count, MPI_Status *status);
} readers[] = {FORMS(LINE, read)}, writers[] = {FORMS(LINE, write)};

static void open_file(MPI_Comm comm, const char *folder, const char *name, int size)
{
    char path[64];

    snprintf(path, sizeof path, "%s/%s", folder, name);
    if (rank == 0) {
        mkdir(folder, 0700);
        write_file(path, size);
    }
    if (comm == MPI_COMM_WORLD)
        MPI(Barrier(comm));
    file = mpi_create(comm, path);
}

static void move_all(const struct family *family, int count, int size)
{
    open_file(MPI_COMM_WORLD, "whole", family->name, size);
    family->call((MPI_Offset)rank * count, count, MPI_STATUS_IGNORE);
    MPI(File_close(&file));
}

/* Prints the bytes that the library reports. The status starts as rubbish. */
static void read_short(const struct family *family)
{
    MPI_Status status;
    int count;

    memset(&status, 1, sizeof status);
    open_file(MPI_COMM_SELF, "short", family->name, WRITTEN);
    family->call(0, TOO_MUCH, &status);
    MPI(Get_count(&status, MPI_BYTE, &count));
    MPI(File_close(&file));
    printf("%s %d\n", family->name, count);

    open_file(MPI_COMM_SELF, "ignored", family->name, WRITTEN);
    family->call(0, TOO_MUCH, MPI_STATUS_IGNORE);
    MPI(File_close(&file));
}

static bool any_left(const MPI_Request *requests)
{
    for (int i = 0; i < MANY; i++)
        if (requests[i] != MPI_REQUEST_NULL)
            return true;
    return false;
}

/* Read number i gets 10 * i bytes. The first request is a message, which is none of ours. */
static void post_reads(MPI_Request *requests, const char *folder, const char *name)
{
    open_file(MPI_COMM_SELF, folder, name, WRITTEN);
    MPI(Irecv(buf, 77, MPI_BYTE, 0, 0, MPI_COMM_SELF, &requests[0]));
    MPI(Send(buf + 77, 77, MPI_BYTE, 0, 0, MPI_COMM_SELF));
    for (long i = 1; i < MANY; i++)
        MPI(File_iread_at(file, WRITTEN - 10 * i, buf + i * TOO_MUCH, TOO_MUCH, MPI_BYTE,
                          &requests[i]));
}

#define COMPLETE(name, ...)                                 \
    post_reads(requests, folder, #name);                    \
    for (int i = 0; any_left(requests); i = (i + 1) % MANY) \
        MPI(name(__VA_ARGS__));                             \
    MPI(File_close(&file))

/* NOLINTNEXTLINE(readability-function-cognitive-complexity): it is a table. */
static void complete_in_every_way(const char *folder, MPI_Status *one, MPI_Status *all)
{
    MPI_Request requests[MANY];
    int indices[MANY];
    int done;

    COMPLETE(Wait, &requests[i], one);
    COMPLETE(Test, &requests[i], &done, one);
    COMPLETE(Waitall, MANY, requests, all);
    COMPLETE(Waitany, MANY, requests, indices, one);
    COMPLETE(Testany, MANY, requests, indices, &done, one);
    COMPLETE(Waitsome, MANY, requests, &done, indices, all);
    COMPLETE(Testsome, MANY, requests, &done, indices, all);

    /* MPICH may abort in one that finds only some of its file requests complete. Its header for the
     * standard ABI doesn't name it. */
#if !defined(MPICH_VERSION) && !defined(MPI_ABI_VERSION)
    COMPLETE(Testall, MANY, requests, &done, all);
#endif
}

/* Open MPI 4.1 has two engines. Its ROMIO crashes in a nonblocking collective call, and OMPIO never
 * completes a nonblocking or split read past the end. */
static bool works(const char *engine, const char *name, bool is_short)
{
    if (strcmp(engine, "ompio") == 0)
        return !is_short || (name[0] != 'i' && !strstr(name, "begin"));
    return strcmp(engine, "romio") != 0 || name[0] != 'i' || !strstr(name, "all");
}

/* The argument is "mpich", or Open MPI's engine. */
int main(int count, char **words)
{
    const size_t families = sizeof readers / sizeof *readers;
    const char *engine = words[count - 1];
    MPI_Status statuses[MANY];

    rank = mpi_start();
    for (size_t i = 0; i < families; i++) {
        if (works(engine, readers[i].name, false)) {
            move_all(&writers[i], WRITTEN, 0);
            move_all(&readers[i], READ, 2 * WRITTEN);
        }
    }

    for (size_t i = 0; rank == 0 && i < families; i++)
        if (works(engine, readers[i].name, true))
            read_short(&readers[i]);

    if (rank == 0 && works(engine, "iread_at", true)) {
        complete_in_every_way("statuses", statuses, statuses);
        complete_in_every_way("no-statuses", MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE);
    }
    MPI(Finalize());
}
