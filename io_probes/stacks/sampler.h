/* Finds where the program's calls come from (stats/schema/stacks.h).
 *
 * A thread takes its stack each time that it has spent another period inside calls, and charges it
 * with that time. So a call pays a subtraction and a branch. The period starts at about 1 ms, and
 * grows as stacks pile up. A stack is put off while those so far have taken over their share.
 *
 * unwind.h walks the native frames, through the objects that loaded.h finds. At a Python
 * interpreter's, the walk goes on with python.h. All of these need the lane held. */
#ifndef IOTREE_IO_PROBES_STACKS_SAMPLER_H
#define IOTREE_IO_PROBES_STACKS_SAMPLER_H

#include "stats/schema/stacks.h"
#include "stats/shard.h"

/* `place` is a record or a directory. `amount` is the bytes of a read or write, and for any other
 * kind of call its error number or 0. */
void stacks_sample(struct stats_lane *lane, const struct stats_node *place, unsigned kind,
                   uint64_t amount) __attribute__((cold));

HOT_INLINE void stacks_charge(const struct stats_update *update, unsigned kind, uint64_t amount,
                              uint64_t ticks)
{
    if (UNLIKELY((update->lane->call_time.left -= (int64_t)ticks) < 0))
        stacks_sample(update->lane, update->node, kind, amount);
}

/* For a call of MPI-IO, or of a library above that, whose inner calls have been charged. */
enum library_level { IN_MPIIO, ABOVE_MPIIO };

void stacks_charge_library(const struct stats_update *update, enum library_level level,
                           uint64_t start, uint64_t end);

/* Notes where the first large mappings of data were made. This one takes a lane itself. */
void stacks_note_mapping(struct stats_node *record, uint64_t stamp, size_t size);

#endif
