/* Finds out, without MPI, whether every rank is profiled. A rank that isn't would never join our
 * collective calls, or would take them for the program's.
 *
 * Each rank binds an abstract socket that is named after its job and number before it enters
 * MPI_Init, and looks for the others' afterwards. That needs no file and leaves nothing behind, but
 * it reaches only one host. For the thread that starts MPI. */
#ifndef IOTREE_IO_PROBES_MPI_ROLL_CALL_H
#define IOTREE_IO_PROBES_MPI_ROLL_CALL_H

#include <stdbool.h>

void roll_call_join(void);

/* A rank that didn't join. -1 if all did, or if it can't be told, as when they are on several
 * hosts.
 */
int roll_call_absentee(int size);

/* True for one of a host's ranks, so that a warning is given once. */
bool roll_call_take_the_floor(void);

/* From now on, ranks that still look for this one find it absent. */
void roll_call_leave(void);

#endif
