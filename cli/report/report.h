/* What a report is made from, and the parts that gather it. page/data.d.ts describes their JSON.
 * A lack of memory is left in a buffer, and any other failure in the log's reader. */
#ifndef IOTREE_CLI_REPORT_REPORT_H
#define IOTREE_CLI_REPORT_REPORT_H

#include "cli/report/json.h"
#include "joblog/analysis/findings.h"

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

/* What a rank's records of its own add up to, outside the layers that rest on others. */
struct rank_totals {
    int64_t rank;
    uint64_t read;
    uint64_t written;
    uint64_t ns;
    uint64_t mpiio_ns;
    bool has_process;
};

struct report {
    const char *path;
    struct log_reader log;
    struct profile profile;
    struct findings findings;

    struct buffer json; /* the members that are never cut */
    struct json_list lists[REPORT_LISTS];

    struct id_table rank_places; /* one more than each one's index in `ranks` */
    struct buffer ranks;
};

/* Each adds to the report's JSON or lists. Processes need the ranks that layers count. */
void report_add_job(struct report *report);
void report_add_findings(struct report *report);
void report_add_calls(struct report *report);
void report_add_layers(struct report *report);
void report_add_heatmaps(struct report *report);
void report_add_processes(struct report *report);
void report_add_epochs(struct report *report);

/* A rank's totals, until the next call; NULL when memory runs out. */
struct rank_totals *report_rank(struct report *report, int64_t rank);

/* Merges the program's own classes under `from` into `into`; and lists them, once all are in. */
bool own_counters_merge(struct stats_tree *tree, struct stats_entry *into,
                        const struct stats_entry *from);
void own_counters_list(struct json_list *list, const struct stats_tree *tree);

/* Gives the profile's directories the time that no file's record has. Call it once. */
bool report_complete_tree(struct profile *profile);

/* Adds the tree with its `most` costliest entries, and one more for the rest of each directory. */
void report_add_tree(struct buffer *json, const struct stats_tree *files, size_t most);

/* The whole HTML file. */
void report_make_page(struct report *report, struct buffer *page);

#endif
