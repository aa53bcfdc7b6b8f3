/* What changed between two runs, in wall time. */
#ifndef IOTREE_JOBLOG_ANALYSIS_DIFFERENCE_H
#define IOTREE_JOBLOG_ANALYSIS_DIFFERENCE_H

#include "joblog/analysis/findings.h"

enum { SIDES = 2 };

struct change_side {
    const char *name; /* NULL if this run has no such thing */
    double seconds;
    uint64_t calls;
    uint64_t bytes;
};

struct change {
    struct change_side sides[SIDES];
};

/* The largest change in time comes first, whichever way it goes. */
struct changes {
    size_t count;
    struct change *list;
};

/* Names belong to the runs' logs and findings, or to `memory`. */
struct difference {
    struct changes layers; /* each without the time of those beneath, so they add up */
    struct changes causes; /* the rules that either run has a finding of */
    struct changes files;  /* a name that ends with a slash has a directory's own calls */
    struct arena memory;
};

struct compared_run {
    const struct profile *profile;
    const struct findings *findings;
};

static inline double change_seconds(const struct change *change)
{
    return change->sides[1].seconds - change->sides[0].seconds;
}

/* False when memory runs out. The caller frees the difference whatever the result. */
bool difference_make(struct difference *difference, const struct compared_run runs[SIDES]);
void difference_free(struct difference *difference);

#endif
