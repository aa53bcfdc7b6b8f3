/* Tells which paths of two runs are the same file, though directories and numbers differ. */
#ifndef IOTREE_JOBLOG_ANALYSIS_PAIRING_H
#define IOTREE_JOBLOG_ANALYSIS_PAIRING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct paired_path {
    const char *path;
    unsigned side; /* 0 or 1 */
    struct paired_path *twin;

    uint64_t key; /* for the pairing's own use */
};

/* Sets the twins, and reorders the list. Equal paths pair first, then those with the longest equal
 * ending, then the same with all numbers taken as equal. Where several fit, they pair in order if
 * each side has as many. */
void paths_pair(struct paired_path **paths, size_t count);

#endif
