/* The records that say when and where bytes moved: heatmaps, traces and Lustre layouts. The job's
 * writer calls these as it meets a process's entries. A writer has one user at a time. */
#ifndef IOTREE_JOBLOG_WRITE_DETAILS_H
#define IOTREE_JOBLOG_WRITE_DETAILS_H

#include "base/id_table.h"
#include "joblog/darshan/record.h"
#include "joblog/write/heatmap_writer.h"

/* The first three are borrowed from the job's writer, and the rest starts as zeros. Running out of
 * memory is noted in a region. */
struct detail_writer {
    uint64_t start_unix_ns;
    struct region *records; /* by module id */

    struct heatmap_writer heatmaps;
    struct id_table layouts; /* the ids and ranks that have a LUSTRE record */
    struct buffer scratch;
};

/* These give the name of the record that they make, valid until the next call, or NULL. A trace
 * stays with its rank, even if the file's row went into a shared record. */
const char *details_add_heatmap(struct detail_writer *writer, const struct stats_entry *heatmap,
                                int64_t rank);
const char *details_add_trace(struct detail_writer *writer, const struct stats_entry *file,
                              const struct module *layer, int64_t rank);

/* A layout goes with the file's record, so a shared file has one. */
void details_add_layout(struct detail_writer *writer, const struct stats_entry *file,
                        const struct record *record);

/* Writes the heatmaps, once the job's end and size are known. */
void details_finish(struct detail_writer *writer, uint64_t end_unix_ns, int64_t ranks);

void details_free(struct detail_writer *writer);

#endif
