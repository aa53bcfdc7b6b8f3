/* Who did what: a job's processes, files, datasets and call sites as JSON objects, for
 * `iotree show --by` and for the document. docs/formats.md has their keys. */
#ifndef IOTREE_JOBLOG_ANALYSIS_LISTINGS_H
#define IOTREE_JOBLOG_ANALYSIS_LISTINGS_H

#include "base/json.h"
#include "joblog/analysis/analysis.h"

/* It takes over the item, and gives whether it wants more. */
typedef bool item_visitor(void *context, json_object *item);

/* Each makes its items one at a time, those with most time first. It gives how many there are in
 * all, or SIZE_MAX when memory runs out. */
typedef size_t listing_function(const struct analysis *analysis, item_visitor *visit,
                                void *context);

listing_function list_processes, list_files, list_datasets, list_sites;

/* Puts who read and who wrote each of the busiest files into its item of `list`. */
void listings_put_users(json_object *list, const struct busiest *files, const struct usage *usage);

/* Puts the keys that name a call site. */
void listings_put_frame(json_object *item, const struct frame *frame);

#endif
