/* Follows which files of a spool are busy, at a bounded cost. Each round looks at the files that
 * are hot, at new ones, and at the next few of the rest. It has one user at a time. */
#ifndef IOTREE_TRANSPORT_BUSY_FILES_H
#define IOTREE_TRANSPORT_BUSY_FILES_H

#include "stats/reader.h"
#include "stats/schema/live.h"

enum { BUSY_MOST_HOT = 64, BUSY_MOST_CLASSES = 64 };

/* All zeros is a new one once the first two are set. */
struct busy_files {
    struct reader *reader;
    live_class_finder *find_class;

    struct buffer mounts;
    struct buffer backlog; /* mounts' children that are still to be listed */
    struct buffer files;
    size_t next_file;
    uint32_t round;

    struct busy_class *classes[BUSY_MOST_CLASSES]; /* of the mounts' children */
    size_t class_count;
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

/* The one that was added in this place, from 0; 0 past the last. */
spool_ref busy_files_mount(const struct busy_files *busy, size_t place);

/* Looks at no more than `allowance` files beside the hot ones. */
void busy_files_round(struct busy_files *busy, size_t allowance);

/* The file in this place, from 0, of the latest round. False past the last. */
bool busy_files_get(const struct busy_files *busy, size_t place, struct busy_file *file);

void busy_files_free(struct busy_files *busy);

#endif
