/* The one document of an analysis: a JSON object that `summary --json` prints, and of which the
 * text summary and the report are views. docs/formats.md has its keys. Running out of memory shows
 * when it is printed (base/json.h). */
#ifndef IOTREE_JOBLOG_ANALYSIS_DOCUMENT_H
#define IOTREE_JOBLOG_ANALYSIS_DOCUMENT_H

#include "base/json.h"
#include "joblog/analysis/analysis.h"

/* The caller frees it with json_object_put. It needs nothing of the analysis afterwards. */
json_object *document_make(const struct analysis *analysis);

/* Only the facts of the job, its `phases` and its `lacks`, for which a brief analysis is enough. */
json_object *document_make_brief(const struct analysis *analysis);

/* The document lists only the costliest directories and failures. For a view that wants more, these
 * make one item of each list. */
json_object *document_directory(const struct directory_calls *directory);
json_object *document_failure(const struct failed_calls *failure);
json_object *document_latency(const struct call_latency *latency);

/* Puts the findings of a job, or of a phase's counts, into an array. */
void document_put_findings(json_object *list, const struct analysis *analysis);

/* Puts the `path` of an entry of a tree of directories into an object. */
void document_put_path(json_object *parent, const struct stats_entry *entry);

/* Puts a row of traffic_class into an object. */
void document_put_traffic(json_object *parent, const uint64_t *traffic);

/* The key of a counter of traffic_class, valid until the thread's next call. */
const char *document_traffic_key(uint32_t counter);

/* Whether its log is of `iotree attach`. */
static inline bool document_is_attached(const json_object *document)
{
    return json_object_get_boolean(json_get(document, "attached"));
}

#endif
