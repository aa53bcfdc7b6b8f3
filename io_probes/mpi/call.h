/* Standing in for an MPI function under both of its names.
 *
 * Fortran bindings and other tools call PMPI_x, so each of the two goes on to the next definition
 * of its own name, and whichever is entered first does the counting.
 */
#ifndef IOTREE_IO_PROBES_MPI_CALL_H
#define IOTREE_IO_PROBES_MPI_CALL_H

#include "io_probes/interpose.h"
#include "io_probes/mpi/abi.h"

/* Valid inside the body of an interposer. */
extern INTERNAL struct mpi mpi;

/* The stack frame of this thread's outermost call, or 0. Deeper frames are nested calls; a frame
 * that isn't shows that an error handler jumped out of that call. */
extern INTERNAL THREAD_LOCAL uintptr_t mpi_outermost;

/* Finds the next definition, and on the first call of all the library's ABI. */
void *mpi_bind(void **cache, const char *name, const void *caller) __attribute__((cold));

/* Whether the library is one that we know. Constant after the first mpi_bind. */
extern INTERNAL bool mpi_is_known;

#define MPI_ENTRY(symbol, name, guard, wanted, parameters, arguments)      \
    INTERPOSE(int, symbol, parameters)                                     \
    {                                                                      \
        static void *cache;                                                \
        uintptr_t frame = (uintptr_t)__builtin_dwarf_cfa();                \
        name##_function *next = FOLLOW(cache);                             \
                                                                           \
        if (UNLIKELY(!next))                                               \
            next = mpi_bind(&cache, #symbol, __builtin_return_address(0)); \
        if (!(wanted) || frame < (guard) || !mpi_is_known)                 \
            return next arguments;                                         \
                                                                           \
        (guard) = frame;                                                   \
        int result = counted_##name(next, UNWRAP arguments);               \
        (guard) = 0;                                                       \
        return result;                                                     \
    }

/* The body that follows gets the parameters and `next`, the function to call. It is entered only
 * while `wanted` holds. */
#define INTERPOSE_MPI_IF(name, guard, wanted, parameters, arguments)     \
    typedef int name##_function parameters;                              \
    static int counted_##name(name##_function *next, UNWRAP parameters); \
    MPI_ENTRY(MPI_##name, name, guard, wanted, parameters, arguments)    \
    MPI_ENTRY(PMPI_##name, name, guard, wanted, parameters, arguments)   \
    static int counted_##name(name##_function *next, UNWRAP parameters)

#define INTERPOSE_MPI(name, parameters, arguments) \
    INTERPOSE_MPI_IF(name, mpi_outermost, true, parameters, arguments)

#endif
