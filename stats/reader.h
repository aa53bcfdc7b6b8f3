/* The one reader of spools: it reads single classes, nodes and shards, and checks each against the
 * spool's bounds. A snapshot walks the whole tree with it, and a digest looks at a few nodes. Times
 * stay in ticks. A reader has one user at a time, and never calls malloc. */
#ifndef IOTREE_STATS_READER_H
#define IOTREE_STATS_READER_H

#include "base/buffer.h"
#include "stats/view.h"

/* Where a walk that doesn't mark its steps gives up, since a damaged list may loop. */
enum { READER_LONGEST_LIST = 1 << 16 };

struct reader_class {
    struct reader_class *next;
    spool_ref ref;
    struct stats_class *cls; /* with the places that the spool gives; NULL if it is damaged */
    uint64_t *kept;          /* a row for the reader's user, which starts as zeros */
};

/* All zeros is a new one once `view` and `memory` are set. It serves one spool, whose view may be
 * replaced by a later one. The user frees `row`. */
struct reader {
    struct spool_view view;
    struct arena *memory;         /* for the classes */
    struct reader_class *classes; /* those met so far, oldest first */
    spool_ref newest_class;       /* at the last reader_learn_classes */
    struct buffer row;
    ucs_status_t status; /* the first failure */
};

/* Gives NULL. */
static inline void *reader_fail(struct reader *reader, ucs_status_t status)
{
    if (reader->status == UCS_OK)
        reader->status = status;
    return NULL;
}

/* The object at `ref`. It is a failure, and NULL, unless `size` bytes of it lie in the spool. */
static inline const void *reader_object_at(struct reader *reader, uint64_t ref, uint64_t size)
{
    const void *object = spool_view_at(&reader->view, ref, size);

    return object ? object : reader_fail(reader, UCS_ERR_INVALID_PARAM);
}

/* NULL unless the node and its name lie in the spool. That is no failure. */
static inline const struct stats_node *reader_node_at(const struct reader *reader, spool_ref ref)
{
    const struct stats_node *node = spool_view_at(&reader->view, ref, sizeof *node);

    return node ? spool_view_at(&reader->view, ref,
                                offsetof(struct stats_node, name) + node->name_length)
                : NULL;
}

/* Each class is decoded once. NULL after a failure. */
const struct stats_class *reader_class_at(struct reader *reader, spool_ref ref);

/* Puts all the spool's classes in `classes`. */
void reader_learn_classes(struct reader *reader);

/* Walks the sums that the lanes keep of a class, from an `after` of NULL and `steps` of 0. It gives
 * NULL at the end, and in a list that loops. */
const struct spool_totals *reader_next_totals(struct reader *reader,
                                              const struct reader_class *known,
                                              const struct spool_totals *after, size_t *steps);

/* Fills a row of zeros with the sums that the lanes keep of a class. The second adds one counter's
 * to an array that has a place for each phase's number. */
void reader_totals(struct reader *reader, const struct reader_class *known, uint64_t *row);
void reader_phase_totals(struct reader *reader, const struct reader_class *known, uint32_t counter,
                         uint64_t by_phase[PHASE_NUMBERS]);

/* The rest take a class from reader_class_at, or a copy of one with fewer counters. */

/* NULL if the shard has no such part yet. */
const uint64_t *reader_cells(struct reader *reader, const struct stats_shard *shard,
                             const struct stats_class *cls, unsigned part);

/* These leave out top-4 tables. The first fills a row of zeros, and the others merge into a row. */
void reader_read_shard(struct reader *reader, const struct stats_shard *shard,
                       const struct stats_class *cls, uint64_t *row);
void reader_merge_shard(struct reader *reader, const struct stats_shard *shard,
                        const struct stats_class *cls, uint64_t *row);
void reader_merge_node(struct reader *reader, const struct stats_node *node,
                       const struct stats_class *cls, uint64_t *row);

#endif
