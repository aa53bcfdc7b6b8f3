/* Tells live views of a lead's stall, by adding it to the header of the lead's own spool. Digests
 * take it from there, whoever makes them. */
#ifndef IOTREE_IO_PROBES_KERNEL_OBSERVER_LIVE_STALL_H
#define IOTREE_IO_PROBES_KERNEL_OBSERVER_LIVE_STALL_H

#include "io_probes/kernel/observer/watched.h"

/* In each round of a lead, with its stall in that round. What its program has no spool for waits
 * for the next program that has one. */
void live_stall_add(const struct watch *watch, struct watched *lead, uint64_t ns);

#endif
