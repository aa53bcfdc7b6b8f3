/* What a report is made from, and the parts that gather it. page/data.d.ts describes their JSON.
 *
 * The page shows the analysis's document, and beside it the long lists that the document cuts
 * short. Those are kept as text, since json-c would take a kilobyte for each row. A lack of memory
 * is left in a buffer or with base/json.h, and any other failure in the log's reader. */
#ifndef IOTREE_CLI_REPORT_REPORT_H
#define IOTREE_CLI_REPORT_REPORT_H

#include "joblog/analysis/document.h"

enum report_list {
    LIST_DIRECTORIES,
    LIST_FAILURES,
    LIST_LATENCIES,
    LIST_MOUNTS,
    LIST_PROCESSES,
    LIST_COUNTERS,
    LIST_EPOCHS,
    REPORT_LISTS
};

struct report {
    struct analysis analysis;
    json_object *data;
    struct buffer row_text;
    struct buffer lists[REPORT_LISTS];
};

/* Each adds to the report's data or lists. */
void report_add_layers(struct report *report);
void report_add_heatmaps(struct report *report);
void report_add_lists(struct report *report);
void report_add_epochs(struct report *report);

/* Puts the tree with its `most` costliest entries, and one more for the rest of each directory. */
void report_put_tree(json_object *tree, const struct stats_tree *files, size_t most);

/* The whole HTML file. */
void report_make_page(struct report *report, struct buffer *page);

/* The rest are in data.c. This takes over a row. If its list is cut, the heaviest rows stay. */
void report_add_row(struct report *report, enum report_list list, uint64_t weight,
                    json_object *row);

/* Puts every list as {"total": N, "rows": [...]}, with at most `most` rows; and gives the length of
 * the longest. */
void report_put_lists(struct report *report, size_t most);
size_t report_longest_list(const struct report *report);

/* Escapes every text in a value as for a terminal, so that the page shows what the summary does. */
void report_escape(json_object *value);

/* Adds a number to a column, rounded to four digits, since the rest would not compress. */
void column_add_rounded(struct buffer *column, uint64_t count, int exponent);

#endif
