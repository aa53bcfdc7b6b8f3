/* What changed between two runs, in wall time. It keeps the little that it needs of each run, so
 * that only one analysis has to be open at a time. */
#ifndef IOTREE_JOBLOG_ANALYSIS_DIFFERENCE_H
#define IOTREE_JOBLOG_ANALYSIS_DIFFERENCE_H

#include "base/json.h"
#include "joblog/analysis/analysis.h"
#include "joblog/analysis/pairing.h"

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

/* Beside the layers, the time that no row has. */
enum { IN_DIRECTORIES = MODULE_IDS, IN_SYSTEM, COMPARED_LAYERS };

struct compared_run {
    struct change_side layers[COMPARED_LAYERS];
    struct buffer causes; /* one for each rule */
    struct buffer files;  /* packed by difference.c */
    size_t file_count;
};

/* It starts as zeros. Each list is of struct change, and has the largest change in time first,
 * whichever way it goes. The names last as long as the difference. */
struct difference {
    struct buffer layers; /* each without the time of those beneath, so they add up */
    struct buffer causes; /* the rules that either run has a finding of */
    struct buffer files;  /* a name that ends with a slash has a directory's own calls */
    size_t file_count;    /* with those that the list leaves out */

    struct compared_run runs[SIDES];
    struct arena memory;
};

static inline double change_seconds(const struct change *change)
{
    return change->sides[1].seconds - change->sides[0].seconds;
}

/* The analysis may be closed afterwards. */
void difference_add_run(struct difference *difference, unsigned side, const struct analysis *run);

/* Makes the lists once both runs are in, with no more files than `most_files`, which is not 0.
 * False if memory ran out in any step. The caller frees the difference whatever the result. */
bool difference_finish(struct difference *difference, size_t most_files);
void difference_free(struct difference *difference);

/* An array with an object for each phase of either document, the largest change in time first. The
 * caller frees it. docs/findings.md has the keys. */
json_object *difference_of_phases(json_object *const documents[SIDES]);

#endif
