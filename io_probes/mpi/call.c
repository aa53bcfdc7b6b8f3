#include "io_probes/mpi/call.h"

#include "base/glibc.h"
#include "base/warn.h"
#include "io_probes/late_binding.h"
#include "runtime/runtime.h"

#include <errno.h>
#include <pthread.h>

struct mpi mpi;
bool mpi_is_known;
THREAD_LOCAL uintptr_t mpi_outermost;

/* What a program that looked one of our symbols up by name gets, if it has no MPI. */
static int no_such_function(void)
{
    enum { SOME_ERROR = 16 };

    return SOME_ERROR;
}

static void load(const void *caller)
{
    void *library = late_library_of(late_find("PMPI_Comm_rank", caller));

    runtime_start();
    if (runtime_settings.disable)
        return;

    mpi_is_known = library && mpi_load(&mpi, library);
    if (!mpi_is_known)
        WARN(
            "this MPI has neither Open MPI's ABI, nor MPICH's, nor the standard one: MPI-IO is not "
            "counted, and each rank gets a log of its own");
    LIBDL(dlerror)();
}

void *mpi_bind(void **cache, const char *name, const void *caller)
{
    static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;
    static bool is_loaded;
    int program_errno = errno;
    void *function = late_find(name, caller);

    if (!function)
        return no_such_function;

    pthread_mutex_lock(&loading);
    if (!is_loaded)
        load(caller);
    is_loaded = true;
    pthread_mutex_unlock(&loading);

    PUBLISH(*cache, function);
    errno = program_errno;
    return function;
}
