/* Durations counted in bins, two for each doubling: under 64, under 96, under 128 and so on. A
 * class with STATS_HISTOGRAM starts with these bins. */
#ifndef IOTREE_STATS_HISTOGRAM_H
#define IOTREE_STATS_HISTOGRAM_H

#include "base/compiler.h"

#include <stdint.h>

enum { HISTOGRAM_BINS = 64 };

HOT_INLINE unsigned histogram_bin(uint64_t duration)
{
    uint64_t value = duration < 48 ? 48 : duration;
    unsigned top = 63 - (unsigned)__builtin_clzll(value);
    unsigned bin = 2 * top + (unsigned)(value >> (top - 1)) - 13;

    return bin < HISTOGRAM_BINS ? bin : HISTOGRAM_BINS - 1;
}

/* The shortest duration of a bin. */
static inline uint64_t histogram_floor(unsigned bin)
{
    return bin ? (uint64_t)(3 - bin % 2) << (bin + 9) / 2 : 0;
}

/* Moves the counts to where they fall if every duration is multiplied. Their sum stays. */
void histogram_scale(uint64_t bins[HISTOGRAM_BINS], double factor);

/* How many durations are shorter than this one, and what all add up to. Like the next, both take
 * each bin as evenly filled. */
uint64_t histogram_count_under(const uint64_t bins[HISTOGRAM_BINS], double duration);
double histogram_sum(const uint64_t bins[HISTOGRAM_BINS]);

/* The duration that `share` of those counted don't exceed. */
uint64_t histogram_quantile(const uint64_t bins[HISTOGRAM_BINS], double share);

#endif
