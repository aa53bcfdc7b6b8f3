/* Makes a log's HEATMAP records. All have the same bins, which depend on the job's end, so the
 * processes' bytes are held in a buffer until that is known. */
#ifndef IOTREE_JOBLOG_WRITE_HEATMAP_WRITER_H
#define IOTREE_JOBLOG_WRITE_HEATMAP_WRITER_H

#include "joblog/write/deflate.h"
#include "stats/tree.h"

/* A job gets fewer bins as its ranks pass HEATMAP_BUDGET / HEATMAP_MOST_BINS. */
enum { HEATMAP_MOST_BINS = 200, HEATMAP_FEWEST_BINS = 16, HEATMAP_BUDGET = 1000000 };

/* False if the entry has no bytes, and so gets no record. */
bool heatmap_writer_add(struct buffer *held, const struct stats_entry *heatmap, uint64_t id,
                        int64_t rank, uint64_t start_unix_ns);

/* Appends the records, for a job of this length and size, and leaves `held` empty. */
void heatmap_writer_flush(struct buffer *held, uint64_t run_ns, int64_t ranks, struct region *out);

#endif
