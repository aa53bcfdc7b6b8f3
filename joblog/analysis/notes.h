/* Puts into sentences what a log's totals leave out, and the causes that it can't show. */
#ifndef IOTREE_JOBLOG_ANALYSIS_NOTES_H
#define IOTREE_JOBLOG_ANALYSIS_NOTES_H

#include "base/json.h"
#include "joblog/analysis/analysis.h"

/* Adds `endings`, `notes` and `lacks` to a document that has all other keys but the verdict. The
 * log's text in them is escaped as a line is. Gives whether no I/O is known to be missing. */
bool notes_add(json_object *document, const struct analysis *analysis);

/* Puts sentences on the causes that this log can't show into an array. */
void notes_put_lacks(json_object *lacks, const struct analysis *analysis);

/* Whether the log is of `iotree attach`. */
bool notes_is_attached(const struct analysis *analysis);

/* Appends "python3, pid 4711" for a process of a document. */
void notes_add_process(struct buffer *text, const json_object *process);

/* Whether there may be much I/O that the analysis doesn't have. */
bool notes_log_is_incomplete(const struct analysis *analysis);

#endif
