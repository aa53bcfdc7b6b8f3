/* Tells which paths of two runs are the same file, though their directories and numbers differ. */
#ifndef IOTREE_JOBLOG_ANALYSIS_PAIRING_H
#define IOTREE_JOBLOG_ANALYSIS_PAIRING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SIDES = 2 };

/* All but `path` start as zeros. */
struct pairable {
    const char *path;
    struct pairable *twin; /* of the other run */

    /* For pairing.c. */
    uint64_t key;             /* a hash of its ending */
    struct pairable *next;    /* of this run, with the same key */
    struct pairable *matches; /* the first of the other run with that key */
};

/* Sets the twins in an array for each run. Equal paths pair first, then those with the longest
 * equal ending, and then the same with all numbers taken as equal. Where several fit, they pair in
 * the order of their names if each run has as many. False when memory runs out. */
bool pairing_find(struct pairable *const paths[SIDES], const size_t counts[SIDES]);

#endif
