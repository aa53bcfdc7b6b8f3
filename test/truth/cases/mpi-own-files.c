// What the library makes for itself, also after MPI_Init, is none of the job's files. Settings
// that are read before it, and the nameless file of an old glibc's sem_open, can't be told apart.
// ranks: 3
// expect: MPI-IO data MPIIO_BYTES_WRITTEN 300
// only: data <*> /usr /proc /sys /etc /dev /opt /var /lib /lib64 /bin /sbin
// only: /*/etc/* /dev/shm/??????
#include "truth_mpi.h"

static void share_memory(MPI_Comm comm)
{
    MPI_Win window;
    void *memory;

    MPI(Win_allocate_shared(1 << 20, 1, MPI_INFO_NULL, comm, &memory, &window));
    MPI(Win_fence(0, window));
    MPI(Win_free(&window));
    MPI(Win_allocate(1 << 20, 1, MPI_INFO_NULL, comm, &memory, &window));
    MPI(Win_free(&window));
}

int main(void)
{
    MPI_Comm host;

    mpi_start();
    MPI(Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host));
    share_memory(host);
    for (int i = 0; i < 10; i++)
        MPI(Bcast(buf, sizeof buf, MPI_BYTE, i % 3, host));

    MPI_File file = mpi_create(host, "data");

    MPI(File_write_shared(file, buf, 100, MPI_BYTE, MPI_STATUS_IGNORE));
    MPI(File_close(&file));
    MPI(Finalize());
}
