#include "io_probes/files/folding.h"

#include "config/system_paths.h"
#include "io_probes/files/path.h"
#include "runtime/api/api.h"
#include "runtime/runtime.h"

#include <unistd.h>

/* With or without a suffix, such as Debian's ".openmpi". */
static const char *const launchers[] = {"mpirun",    "mpiexec",         "orterun",
                                        "orted",     "prterun",         "prte",
                                        "prted",     "hydra_pmi_proxy", "hydra_bstrap_proxy",
                                        "srun",      "aprun",           "jsrun",
                                        "mpirun_rsh"};

/* What libraries go on making after MPI_Init. */
static const char *const mpi_patterns[] = {
    /* Shared memory and semaphores. */
    "/dev/shm/ucx_shm_*", "/dev/shm/vader_segment.*", "/dev/shm/sm_segment.*", "/dev/shm/osc_*",
    "/dev/shm/open_mpi.*", "/dev/shm/mpich_*", "/dev/shm/psm*_shm.*", "/dev/shm/Intel_MPI_*",
    "/dev/shm/sem.*",

    /* The session folders of Open MPI 4 and 5, of its launcher, and of Slurm's PMIx. */
    "*/ompi.*.[0-9]*/jf.*", "*/ompi.*.[0-9]*/pid.*", "*/ompi.*[0-9]/[0-9]*/*.sm",
    "*/prte*.*[0-9]/[0-9]*/*.sm", "*/pmix-gds-shmem*", "*/spmix_appdir_*",

    /* Beside each file, OMPIO's tests of locking and ROMIO's shared pointer. */
    "*.locktest.[0-9]*", "*/.*.shfp.[0-9]*"};

static PER_PROCESS bool is_launcher;
static PER_PROCESS bool uses_mpi;
static THREAD_LOCAL bool is_within_mpi;

void folding_start(void)
{
    subject_first_directory();

    const char *program = subject_program();
    size_t length = strcspn(program, ".");

    for (size_t i = 0; i < COUNT_OF(launchers); i++)
        if (strncmp(launchers[i], program, length) == 0 && !launchers[i][length])
            is_launcher = true;
}

void folding_within_mpi(bool is_within)
{
    if (is_within)
        STORE(uses_mpi, true);
    is_within_mpi = is_within;
}

/* Each of those patterns has one of these, which are quicker to look for. */
static bool may_be_mpis(const char *path)
{
    static const char *const marks[] = {"/dev/shm/", "/ompi.",     "/prte",
                                        "pmix",      ".locktest.", ".shfp."};

    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (strstr(path, marks[i]))
            return true;
    return false;
}

/* A standard stream stays the program's, whoever uses it first. */
static bool is_mpis_own(const char *path, int fd)
{
    static const struct text_list patterns = {(const char **)mpi_patterns, COUNT_OF(mpi_patterns)};

    return (is_within_mpi && (fd < 0 || fd > STDERR_FILENO)) ||
           (may_be_mpis(path) && patterns_first_match(&patterns, path));
}

const char *folding_prefix(const char *path, int fd)
{
    if (subject_file_is_ours(path))
        return "<iotree>";
    if (is_launcher)
        return "<launcher>";
    if (LOAD(uses_mpi) && is_mpis_own(path, fd))
        return "<MPI>";

    const char *prefix = system_prefix_of(path, &runtime_settings, subject_first_directory());

    return prefix && !unsummed_covers(path) ? prefix : NULL;
}
