/* The part of the document that the program marked or counted itself: its phases, its epochs and
 * its own counters. docs/formats.md has the keys. */
#ifndef IOTREE_JOBLOG_ANALYSIS_MARKED_KEYS_H
#define IOTREE_JOBLOG_ANALYSIS_MARKED_KEYS_H

#include "joblog/analysis/listings.h"

void marked_keys_add(json_object *document, const struct analysis *analysis);

/* Only the keys of the phases. */
void marked_keys_put_phases(json_object *document, const struct analysis *analysis);

/* The document has the phases with most time, and this gives them all. */
listing_function list_phases;

/* Appends an own node's classes and names, from the outermost on. */
void marked_add_node_path(struct buffer *path, const struct stats_entry *node);

#endif
