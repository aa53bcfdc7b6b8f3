/* Chooses the phases that a digest has room for. It never calls malloc. */
#ifndef IOTREE_TRANSPORT_LIVE_PHASES_H
#define IOTREE_TRANSPORT_LIVE_PHASES_H

#include "stats/schema/phases.h"

/* Takes out from under a `phases` entry those that don't fit in `budget` bytes, where each costs
 * its name and `row_bytes`, and gives how many that are. Open phases stay before any other, and
 * then those with most time.
 *
 * `current` is the PHASE_NUMBER of the main thread's phase, or 0. That one and those around it
 * always stay, come first among their siblings, and count as open even if they were inherited. */
size_t live_phases_choose(struct stats_entry *top, uint64_t current, size_t budget,
                          size_t row_bytes);

#endif
