/* Turns a log's heatmaps, traces and Lustre layouts back into what a process's tree has of them.
 * Functions give false when memory runs out. */
#ifndef IOTREE_JOBLOG_JOBS_IMPORT_DETAILS_H
#define IOTREE_JOBLOG_JOBS_IMPORT_DETAILS_H

#include "joblog/darshan/reader.h"

/* Adds a HEATMAP record of this name to a process. */
bool import_heatmap(struct stats_tree *process, const char *name, const struct record *record,
                    const struct job_info *job);

/* Gives a file's entry the calls of a DXT record. */
bool import_trace(struct stats_tree *process, struct stats_entry *file, const struct record *record,
                  const struct job_info *job);

/* A log's LUSTRE records, until the rows of their files are made. All zeros is none. */
struct imported_layouts {
    struct id_table by_file;
    struct arena memory;
};

bool import_layouts_read(struct imported_layouts *layouts, struct log_reader *log);

/* Gives the entry of a record the layout that its rank saw; a shared POSIX one, any rank's. */
bool import_layout(const struct imported_layouts *layouts, struct stats_tree *process,
                   struct stats_entry *file, const struct record *record);

void import_layouts_free(struct imported_layouts *layouts);

#endif
