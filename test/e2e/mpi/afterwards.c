/* Every rank writes 100 bytes to "shared" and 10 to "own.RANK"; and as the words say:
 *
 *   child     a child that has ended writes 7 more bytes to the rank's own file
 *   late      after MPI_Finalize, 5 more bytes to "shared" and 3 to "late"
 *   epoch     the write to its own file is an epoch
 *   fail      it exits with status 4
 *   hang      it makes "ready" once all have written, and waits to be killed
 *   abort     the last rank calls MPI_Abort instead
 */
#include "test/truth/cases/truth.h"

#include <iotree/iotree.h>
#include <mpi.h>

static char **words;

static int is_asked(const char *word)
{
    for (char **given = words; *given; given++)
        if (strcmp(*given, word) == 0)
            return 1;
    return 0;
}

static void append(const char *name, size_t size)
{
    static const char zeros[100];
    int fd = open(name, O_WRONLY | O_CREAT | O_APPEND, 0600);

    CHECK(write(fd, zeros, size) == (ssize_t)size && close(fd) == 0);
}

int main(int argc, char **argv)
{
    char own[32];
    int rank;
    int size;

    words = argv;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    snprintf(own, sizeof own, "own.%d", rank);

    append("shared", 100);
    if (is_asked("epoch"))
        iotree_epoch_begin("own files");
    append(own, 10);
    if (is_asked("epoch"))
        iotree_epoch_end();

    if (is_asked("child") && fork() == 0) {
        append(own, 7);
        _exit(0);
    }
    wait(NULL);

    MPI_Barrier(MPI_COMM_WORLD);
    if (is_asked("abort") && rank == size - 1)
        MPI_Abort(MPI_COMM_WORLD, 3);
    if (is_asked("hang") && rank == 0)
        CHECK(mkfifo("ready", 0600) == 0);
    while (is_asked("abort") || is_asked("hang"))
        pause();

    MPI_Finalize();
    if (is_asked("late")) {
        append("shared", 5);
        append("late", 3);
    }
    return is_asked("fail") ? 4 : 0;
}
