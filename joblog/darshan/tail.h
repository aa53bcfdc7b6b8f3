/* What follows the columns of some modules' records, in this machine's byte order. MDHIM's tail is
 * an int64_t for each server, and at least one. Uses neither malloc nor stdio. */
#ifndef IOTREE_JOBLOG_DARSHAN_TAIL_H
#define IOTREE_JOBLOG_DARSHAN_TAIL_H

#include "base/cursor.h"
#include "joblog/darshan/module.h"
#include "stats/schema/lustre.h"

enum { UUID_SIZE = 16, TRACE_HOST_ROOM = 64 };

/* DFS's tail ends before `object`. */
struct daos_tail {
    uint8_t pool[UUID_SIZE];
    uint8_t container[UUID_SIZE];
    uint64_t object[2]; /* the high word first */
};

struct lustre_tail {
    int64_t component_count;
    int64_t target_count;
    struct lustre_component components[]; /* and then the targets */
};

/* A HEATMAP record's name is this and the name of its entry (stats/schema/heatmap.h). */
#define HEATMAP_NAME_PREFIX "heatmap:"

struct heatmap_tail {
    double bin_seconds;
    int64_t bins;
    uint64_t unused[2];
    int64_t bytes[]; /* written in each bin, and then read in each */
};

struct trace_segment {
    int64_t offset;
    int64_t length;
    double start;
    double end;
};

struct trace_tail {
    int64_t is_shared;
    char host[TRACE_HOST_ROOM]; /* may lack its NUL */
    int64_t writes;
    int64_t reads;
    struct trace_segment segments[]; /* the writes first */
};

/* The ids of the storage targets: STRIPE_COUNT for each component in turn. */
static inline const int64_t *lustre_targets(const struct lustre_tail *layout)
{
    return (const int64_t *)(layout->components + layout->component_count);
}

/* Whether IOTREE_DXT_SEGMENT=40 asks for traces as Darshan shows them after release 3.5.0: with
 * each segment's thread. */
bool trace_threads_are_wanted(void);

/* This much of a tail is enough to tell its size. */
enum { TAIL_HEAD_ROOM = sizeof(struct trace_tail) };

/* The size of the tail of the stored record that the cursor is at, as that record claims it. */
uint64_t tail_size(const struct module *module, uint32_t version, struct cursor record);

#endif
