/* Puts a document's facts into sentences: the verdict, and what the log lacks. A verdict never
 * claims more than was seen. */
#ifndef IOTREE_JOBLOG_ANALYSIS_VERDICT_H
#define IOTREE_JOBLOG_ANALYSIS_VERDICT_H

#include "base/json.h"
#include "joblog/analysis/analysis.h"

/* Adds `verdict`, `notes` and `lacks` to a document that has all of its other keys. The log's text
 * in them is escaped as a line is. */
void verdict_add(json_object *document, const struct analysis *analysis);

/* Appends "python3, pid 4711" for a process of a document. */
void verdict_add_process(struct buffer *text, const json_object *process);

#endif
