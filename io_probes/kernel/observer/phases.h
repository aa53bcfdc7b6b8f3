/* Tells in which phase a lead stalled. The process's spool has the phase that its main thread is in
 * (stats/schema/phases.h), and each round is charged to a `waited_phase` node of the same path. */
#ifndef IOTREE_IO_PROBES_KERNEL_OBSERVER_PHASES_H
#define IOTREE_IO_PROBES_KERNEL_OBSERVER_PHASES_H

#include "io_probes/kernel/observer/watched.h"

/* Right after a look at its threads: finds the process's phase. */
void watched_phase_look(struct watch *watch, struct watched *process);

/* Once it is known what the process was doing in this round. */
void watched_phase_charge(struct watch *watch, struct watched *process);

/* When the process may have gone on to another program: lets go of a spool that has ended. */
void watched_phase_check(struct watched *process);

void watched_phase_free(struct watched *process);

#endif
