/* Looks at the mappings of the job's processes. That tells what was touched by a process that is
 * killed or has no probes. It also gives page faults a file: /proc doesn't say where a fault is, so
 * it goes to the file whose present pages changed most since the look before. */
#ifndef IOTREE_IO_PROBES_KERNEL_OBSERVER_MAPPED_H
#define IOTREE_IO_PROBES_KERNEL_OBSERVER_MAPPED_H

#include "io_probes/kernel/observer/watched.h"

/* Looks at the process that has waited longest for it. Unless it `is_time` for a look, only one
 * that keeps waiting for page faults is due. False if none is. */
bool mapped_look_at_one(struct watch *watch, bool is_time);

/* For a job that is under way: what is present now is not to count. */
void mapped_look_at_all(struct watch *watch);

#endif
