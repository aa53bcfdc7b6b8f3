/* A snapshot while it is being taken. Only the snapshot*.c files use this. */
#ifndef IOTREE_STATS_READER_H
#define IOTREE_STATS_READER_H

#include "base/buffer.h"
#include "stats/view.h"

/* More distinct values than this, over all of a node's shards, make its top four approximate. */
enum { MOST_FREQUENCIES = 1024 };

struct shard_list {
    const struct stats_shard *const *items;
    size_t count;
};

struct reader {
    const struct spool_view *view;
    struct stats_scope scope;
    struct stats_tree *tree;
    struct known_class *classes;
    struct buffer pending; /* references of the children not yet read, as a stack */
    struct buffer shards;  /* pointers to those of the node being read */
    struct buffer row;
    struct buffer epoch_row;
    struct buffer frequencies;
    struct clock_reading origin;
    double ns_per_tick;
    uint8_t *visited;         /* a bit for each word of the spool */
    size_t series_words_left; /* each is read twice at most, which ends a damaged list */
    ucs_status_t status;
};

/* Keeps the first failure, and gives NULL. */
static inline const void *reader_fail(struct reader *reader, ucs_status_t status)
{
    if (reader->status == UCS_OK)
        reader->status = status;
    return NULL;
}

static inline const void *reader_object_at(struct reader *reader, uint64_t ref, uint64_t size)
{
    const void *object = spool_view_at(reader->view, ref, size);

    return object ? object : reader_fail(reader, UCS_ERR_INVALID_PARAM);
}

/* Ticks in a unit of time as nanoseconds. */
uint64_t reader_nanoseconds(const struct reader *reader, unsigned unit, uint64_t ticks);

/* Merges shards into a row of zeros. */
void reader_merge_shards(struct reader *reader, struct shard_list shards,
                         const struct stats_class *cls, uint64_t *values);

/* Adds to the `missing` entry of the process that `entry` of `tree` is in. */
void reader_note_missing(struct reader *reader, struct stats_tree *tree, struct stats_entry *entry,
                         uint64_t calls, uint64_t untraced_calls);

/* Gives an entry of `tree` the events of these shards, and notes the calls that they lack. */
void reader_add_events(struct reader *reader, struct shard_list shards, struct stats_tree *tree,
                       struct stats_entry *entry);

#endif
