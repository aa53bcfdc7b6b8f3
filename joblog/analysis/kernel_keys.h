/* The part of the document that comes from the kernel and the observer: the ledger and the waits.
 * docs/formats.md has its keys. */
#ifndef IOTREE_JOBLOG_ANALYSIS_KERNEL_KEYS_H
#define IOTREE_JOBLOG_ANALYSIS_KERNEL_KEYS_H

#include "base/json.h"
#include "joblog/analysis/analysis.h"

/* The keys of `waits`, and what screens call each; by enum wait_kind. */
extern const struct wait_words {
    const char *key;
    const char *title;
} wait_words[WAIT_KINDS];

void kernel_keys_add(json_object *document, const struct analysis *analysis);

/* Puts the names of the programs whose calls /proc hid into an array. */
void kernel_keys_put_refused(json_object *list, const struct ledger *ledger);

/* Puts RUN_BINS values as an array. */
void kernel_keys_put_bins(json_object *parent, const char *key, const double *bins);

/* Puts the first of a list of struct waited_path into an array. */
void kernel_keys_put_paths(json_object *list, const struct buffer *paths, size_t most);

#endif
