/* What changed between two runs, in wall time. */
#ifndef IOTREE_JOBLOG_ANALYSIS_DIFFERENCE_H
#define IOTREE_JOBLOG_ANALYSIS_DIFFERENCE_H

#include "base/json.h"
#include "joblog/analysis/analysis.h"

enum { SIDES = 2 };

/* What JSON calls each side. The last, for neither, is NULL. */
extern const char *const side_keys[SIDES + 1];

struct change_side {
    const char *name; /* NULL if this run has no such thing */
    double seconds;
    uint64_t calls;
    uint64_t bytes;
};

struct change {
    struct change_side sides[SIDES];
};

/* Each list is of struct change, and has the largest change in time first, whichever way it goes.
 * Names belong to the analyses, or to `memory`. */
struct difference {
    struct buffer layers; /* each without the time of those beneath, so they add up */
    struct buffer causes; /* the rules that either run has a finding of */
    struct buffer files;  /* a name that ends with a slash has a directory's own calls */
    struct arena memory;
};

static inline double change_seconds(const struct change *change)
{
    return change->sides[1].seconds - change->sides[0].seconds;
}

/* False when memory runs out. The caller frees the difference whatever the result. */
bool difference_make(struct difference *difference, const struct analysis runs[SIDES]);
void difference_free(struct difference *difference);

/* An array with an object for each phase of either document, the largest change in time first. The
 * caller frees it. docs/findings.md has the keys. */
json_object *difference_of_phases(json_object *const documents[SIDES]);

#endif
