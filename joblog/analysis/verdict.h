/* Says in a sentence or two whether file I/O slowed a job. It never claims more than was seen. */
#ifndef IOTREE_JOBLOG_ANALYSIS_VERDICT_H
#define IOTREE_JOBLOG_ANALYSIS_VERDICT_H

#include "base/json.h"
#include "joblog/analysis/analysis.h"

/* Adds `verdict` to a document that has all of its other keys. `is_whole` is what notes_add gave.
 * The log's text in it is escaped as a line is. */
void verdict_add(json_object *document, const struct analysis *analysis, bool is_whole);

#endif
