/* Follows which files of a spool are busy, at a bounded cost. Each round looks at the files that
 * are hot, at new ones, and at the next stretch of the rest. It has one user at a time. */
#ifndef IOTREE_TRANSPORT_BUSY_FILES_H
#define IOTREE_TRANSPORT_BUSY_FILES_H

#include "base/buffer.h"
#include "stats/schema/live.h"
#include "transport/peek.h"

enum { BUSY_MOST_HOT = 64, BUSY_MOST_LAYERS = 16, BUSY_MOST_PICKS = 16 };

/* Which counters of a class go into each of a live file's. */
struct busy_layer {
    const struct stats_class *cls;
    spool_ref ref;
    size_t count;
    uint32_t counters[BUSY_MOST_PICKS];
    uint8_t targets[BUSY_MOST_PICKS];
};

/* All zeros is a new one. */
struct busy_files {
    struct buffer mounts;
    struct buffer backlog; /* stretches of mounts' children that are still to be listed */
    struct buffer files;
    size_t next_file;
    uint32_t round;

    struct busy_layer layers[BUSY_MOST_LAYERS];
    size_t layer_count;
    uint32_t hot[BUSY_MOST_HOT]; /* places in `files`, hottest first after a round */
    size_t hot_count;
    float coolest;
};

struct busy_file {
    const struct stats_node *node;
    const char *layer;
    uint64_t row[LIVE_FILE_COUNTERS_COUNT];
};

/* A mount may be added again. */
void busy_files_add_mount(struct busy_files *busy, spool_ref mount);

/* Looks at no more than `allowance` files beside the hot ones. */
void busy_files_round(struct busy_files *busy, const struct peek *peek, size_t allowance);

/* The file in this place, from 0, of the latest round. False past the last. */
bool busy_files_get(const struct busy_files *busy, const struct peek *peek, size_t place,
                    struct busy_file *file);

void busy_files_free(struct busy_files *busy);

#endif
