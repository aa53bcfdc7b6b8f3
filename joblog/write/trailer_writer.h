/* Gathers what Darshan's records can't hold into the job trees of joblog/darshan/trailer.h.
 * A writer has one user at a time. */
#ifndef IOTREE_JOBLOG_WRITE_TRAILER_WRITER_H
#define IOTREE_JOBLOG_WRITE_TRAILER_WRITER_H

#include "joblog/darshan/record.h"
#include "joblog/write/deflate.h"

/* All zeros is an empty writer. Running out of memory sets `batch.failed`, which a flush passes on
 * to `trees.stored.failed`. */
struct trailer_writer {
    struct stats_tree batch; /* the caller adds entries here, which last until the next flush */
    struct region trees;
    const struct stats_class *extras[MODULE_IDS]; /* the batch's classes for trailer_add_extras */
};

/* A class of the counters that follow the first `skipped` of `cls`, which lasts as long as
 * `memory`. NULL when memory runs out. */
const struct stats_class *trailer_class_after(const struct stats_class *cls, uint32_t skipped,
                                              struct arena *memory);

/* A file's entry with only `extras`: the counters of its row that follow Darshan's columns. */
struct stats_entry *trailer_add_extras(struct trailer_writer *writer, struct stats_entry *parent,
                                       const struct module *module, const char *name,
                                       const uint64_t *extras);

/* Compresses the batch as one job tree; the second, only if it has grown large. */
void trailer_flush(struct trailer_writer *writer);
void trailer_flush_if_full(struct trailer_writer *writer);

/* Makes what follows `trees` in the file: a tree of the job's own facts, and the footer. */
void trailer_make_end(const struct trailer_writer *writer, const char *unprobed,
                      struct region *end);

void trailer_writer_free(struct trailer_writer *writer);

#endif
