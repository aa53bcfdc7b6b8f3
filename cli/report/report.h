/* What a report is made from, and the parts that gather it. page/data.d.ts describes their JSON.
 *
 * The page shows the analysis's document, and beside it the long lists that the document cuts
 * short. Those are kept as text, since json-c would take a kilobyte for each row. A lack of memory
 * is left in a buffer or with base/json.h, and any other failure in the log's reader. */
#ifndef IOTREE_CLI_REPORT_REPORT_H
#define IOTREE_CLI_REPORT_REPORT_H

#include "cli/report/columns.h"
#include "cli/report/uses.h"
#include "joblog/analysis/document.h"

/* Of the tree, and of each list. */
enum { MOST_ROWS = 250000 };

enum report_list {
    LIST_DIRECTORIES,
    LIST_FAILURES,
    LIST_LATENCIES,
    LIST_MOUNTS,
    LIST_PROCESSES,
    LIST_COUNTERS,
    LIST_EPOCHS,
    LIST_SHARED,
    LIST_DATASETS,
    REPORT_LISTS
};

struct report {
    struct analysis analysis;
    struct uses uses;
    struct buffer shared_rows; /* for ranks.c */
    struct id_table tree_rows; /* the row that each entry has in the tree as it was last put */
    json_object *data;
    struct buffer row_text;
    struct buffer lists[REPORT_LISTS];
};

/* While the log is read. False when memory runs out. */
bool report_add_shared_row(struct report *report, const struct counted_row *counted);

/* Each adds to the report's data or lists. */
void report_add_layers(struct report *report);
void report_add_heatmaps(struct report *report);
void report_add_lists(struct report *report);
void report_add_ranks(struct report *report);
void report_add_epochs(struct report *report);

/* Puts the tree with its `most` costliest entries, and one more for the rest of each directory. */
void report_put_tree(struct report *report, size_t most);

/* Puts the pages of the files in that tree, in at most so many rows; and gives the rows of all. */
void report_put_file_pages(struct report *report, size_t most);
size_t report_rows_of_file_pages(const struct report *report);

/* Puts the stacks, with about so many frames and samples at most. */
void report_put_stacks(struct report *report, size_t most);

/* The whole HTML file. */
void report_make_page(struct report *report, struct buffer *page);

/* The rest are in data.c. This takes over a row. If its list is cut, the heaviest rows stay. */
void report_add_row(struct report *report, enum report_list list, uint64_t weight,
                    json_object *row);

/* Puts every list as {"total": N, "rows": [...]}, with at most `most` rows; and gives the length of
 * the longest. */
void report_put_lists(struct report *report, size_t most);
size_t report_longest_list(const struct report *report);

#endif
