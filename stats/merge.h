/* The steps of the top-4 merge, for callers that hold more than four values of their own. */
#ifndef IOTREE_STATS_MERGE_H
#define IOTREE_STATS_MERGE_H

#include "stats/class.h"

#include <stddef.h>

struct stats_frequency {
    uint64_t value;
    uint64_t count;
};

/* Adds to the entry of `seen` with the same value, or appends one if there is room for it. */
bool stats_frequency_add(struct stats_frequency *list, size_t *length, size_t room,
                         struct stats_frequency seen);

/* Writes the four most frequent values, ties to the larger, and then their counts. It reorders
 * `list`. */
void stats_frequency_top4(struct stats_frequency *list, size_t length, uint64_t *top4);

/* The same for values that are the addresses of tuples, of which several may be equal. `top4` must
 * not hold any of them. Gives the number of different ones. */
size_t stats_frequency_top4_tuples(struct stats_frequency *list, size_t length, uint64_t *top4);

/* By their first word that differs, as strcmp would. A writer may be changing either. */
int stats_tuple_compare(const uint64_t *a, const uint64_t *b);

#endif
