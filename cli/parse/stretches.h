/* The times for which a process's phases were open, laid out on tracks where slices must nest.
 * Phases that several threads have open at once need not, and go to further tracks. */
#ifndef IOTREE_CLI_PARSE_STRETCHES_H
#define IOTREE_CLI_PARSE_STRETCHES_H

#include "base/buffer.h"
#include "stats/tree.h"

struct stretch {
    const struct stats_entry *phase;
    uint64_t start_unix_ns;
    uint64_t end_unix_ns;
    unsigned depth;
    unsigned track;               /* from 0; each is first used after those below it */
    const struct stretch *around; /* on its track */
};

/* Fills an empty buffer with the process's stretches, in the order of their starts. Gives how many
 * of its phases were open for longer than their stretches show. */
size_t stretches_lay_out(const struct stats_entry *process, struct buffer *stretches);

#endif
