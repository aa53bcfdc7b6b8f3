/* The part of the document that a site adds up: whose job it is, and its load on each mount.
 * docs/formats.md has its keys. */
#ifndef IOTREE_JOBLOG_ANALYSIS_OWNER_KEYS_H
#define IOTREE_JOBLOG_ANALYSIS_OWNER_KEYS_H

#include "base/json.h"
#include "joblog/analysis/analysis.h"

void owner_keys_add(json_object *document, const struct analysis *analysis);

#endif
