/* Decides where each lead's time goes, and so what the job would gain if I/O were free.
 *
 * A lead is the main thread of the command or of a rank. It stalls while it is in I/O, and while it
 * is blocked and one of its helpers stalls. Its helpers are its other threads and its children,
 * each of which is judged by the same rule. Two things limit that:
 *
 * - A shell has no work of its own, so it doesn't stall while a child computes that seldom
 *   does I/O. Among children that all do both, it stalls for the share of them that are in I/O.
 * - Nobody gains more than the share of their time that its helpers spend in I/O. With many
 *   workers, one is nearly always in I/O, however little that matters. */
#ifndef IOTREE_IO_PROBES_KERNEL_OBSERVER_STALL_H
#define IOTREE_IO_PROBES_KERNEL_OBSERVER_STALL_H

#include "io_probes/kernel/observer/watched.h"

/* Adds the round's time to the counters of each process, file and lead. `unseen_ns` passed before
 * it with nobody looking. */
void stall_charge(struct watch *watch, uint64_t unseen_ns);

#endif
