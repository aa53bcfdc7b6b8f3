/* The bytes of a spool, shared by the process that counts into it and by those that read it.
 *
 * Objects name each other by reference, an offset in 8-byte words, so that any mapping of the file
 * can be read. Each is filled in before the link to it is published, and lists grow at the head.
 */
#ifndef IOTREE_STATS_LAYOUT_H
#define IOTREE_STATS_LAYOUT_H

#include "base/clock.h"
#include "base/hash.h"
#include "stats/class.h"
#include "stats/event.h"

typedef uint32_t spool_ref; /* 0 is none */

enum { SPOOL_WORD = 8, TOP4_TABLE_SLOTS = 32 };

struct spool_header {
    uint64_t magic;    /* written last */
    uint64_t reserved; /* bytes backed by storage so far */
    uint64_t missed_calls;
    uint64_t untraced_calls; /* that not even a block could count */
    uint64_t trace_bytes;
    struct clock_reading origin;
    uint64_t birth; /* of the process (base/birth.h) */
    uint32_t counts_cycles;
    spool_ref root;
    spool_ref classes;
    spool_ref phases; /* the node above all phases (stats/schema/phases.h) */
    spool_ref phase;  /* the one that the main thread is in */
    uint32_t are_phases_traced;
    int32_t parent_id;        /* the process that started this one */
    uint32_t is_sealed;       /* a job's log holds all but its late period */
    uint32_t precedes_probes; /* it is the tracer's, and the probes have one for the same program */
    uint32_t removals;        /* odd while nodes are being taken out of the tree */

    /* Another process writes none but these. The first is the observer's (stats/schema/waits.h),
     * and the rest are about dumps (transport/dumper.h). */
    uint64_t stall_ns;
    uint32_t dump_requests; /* a futex */
    uint32_t dumps_served;  /* the requests that the latest dump answered */
    uint32_t dump_turn;
    uint16_t dump_port;
    uint16_t is_in_exec; /* set by the program: its last digest is out, unless the exec fails */
};

struct spool_place {
    uint16_t part;
    uint16_t cell;
};

/* The places are followed by the class as stats_encode_class writes it. */
struct spool_class {
    spool_ref next;
    spool_ref totals;
    uint32_t count;
    uint32_t encoded_size;
    uint32_t flags;
    uint32_t part_cells[STATS_PARTS];
    struct spool_place places[];
};

/* What one lane has added to the summed counters of a class in one phase: over the children of
 * one node with STATS_SUMS_CHILDREN, or over all nodes that have no such parent. */
struct spool_totals {
    spool_ref next;
    spool_ref next_of_lane; /* from its first on */
    uint32_t lane;
    uint32_t phase;
    spool_ref parent;
    uint64_t values[];
};

/* A lane has these before any others of their class. */
static inline bool spool_totals_are_first(const struct spool_totals *totals, uint32_t lane)
{
    return totals->lane == lane && !totals->phase && !totals->parent;
}

enum stats_node_flag {
    NODE_REMOVABLE = 1, /* stats/removal.h keeps its first word of state */
    NODE_FREED = 2,
    NODE_UNSUMMED = 4, /* it is left out of its class's totals */
    NODE_TRACED = 8,
    NODE_AWAITS_LAYOUT = 16,
    NODE_OUTSIDE_PHASES = 32, /* its class's totals have it as if there were no phases */
};

struct stats_node {
    spool_ref cls;
    spool_ref shards;
    spool_ref parent;
    spool_ref first_child;
    spool_ref next;
    uint16_t name_length;
    uint16_t flags;
    uint64_t state[4]; /* for the code that counts into the node; no snapshot has it */
    spool_ref link;    /* the same, for a related node */
    spool_ref current; /* the shard that an update tries first */
    char name[];       /* ends with a NUL */
};

/* The lane of a shard that any thread may write, with atomic instructions. */
enum { SHARED_LANE = 0 };

/* Beside the lane that held a shard last, while none does (stats/loan.h). */
#define WRITER_GAVE_BACK (UINT32_C(1) << 31)
#define WRITER_TAKING_OVER (UINT32_C(1) << 30)

/* A lane in a period. One comparison tells whether a shard is the one to write. */
static inline uint64_t stats_writer(uint32_t lane, uint32_t period)
{
    return (uint64_t)period << 32 | lane;
}

static inline uint32_t stats_writers_period(uint64_t writer)
{
    return (uint32_t)(writer >> 32);
}

/* A period is an epoch's number above a phase's (stats/period.h). */
enum { PHASE_BITS = 10, PHASE_NUMBERS = 1 << PHASE_BITS };

static inline uint32_t stats_writers_epoch(uint64_t writer)
{
    return stats_writers_period(writer) >> PHASE_BITS;
}

static inline uint32_t stats_writers_phase(uint64_t writer)
{
    return stats_writers_period(writer) % PHASE_NUMBERS;
}

/* Counts for one node, with one writer at a time. */
struct stats_shard {
    uint64_t writer;
    spool_ref next;
    spool_ref totals;
    spool_ref parts[STATS_PARTS - 1]; /* all but the main part, which is `cells` */
    spool_ref series;
    spool_ref links[2]; /* to what else the writer has; zeros again for a new writer */
    uint64_t state[3];  /* like a node's, but only for the writer */
    uint64_t cells[];
};

/* The words of a shard's state that its timeline uses: when the next sample is due, and how far
 * apart they are. */
enum { TIMELINE_UNTIL, TIMELINE_WIDTH };

struct series_sample {
    uint64_t time;
    uint64_t sums[2];
};

union series_item {
    struct stats_event event;
    struct series_sample sample;
};

/* A block of a trace, or a whole timeline (stats/series.h). */
struct spool_series {
    spool_ref older;
    uint32_t count;
    uint32_t room;
    uint32_t is_timeline;
    uint64_t untraced_calls; /* that came after it was full, and found no room for another */
    union series_item items[];
};

/* The STATS_TOP4_CELLS of a top-4 counter. Most files see one or two values. In a table of tuples
 * each value is the reference of one. */
struct top4_cells {
    uint64_t values[2];
    uint64_t counts[2];
    uint64_t table; /* a reference; or TOP4_NO_ROOM */
};

#define TOP4_NO_ROOM UINT64_MAX

/* Further values. When it is full, a newcomer takes the lightest slot and inherits its weight, so
 * that a late but frequent value stays (the space-saving algorithm of Metwally and others). */
struct top4_table {
    uint32_t used;
    uint32_t evicted;
    uint64_t values[TOP4_TABLE_SLOTS];
    uint64_t counts[TOP4_TABLE_SLOTS]; /* since the value took its slot */
    uint64_t weights[TOP4_TABLE_SLOTS];
};

/* No two releases, and no two layouts within one, take each other's spools for their own. */
static inline uint64_t spool_magic(void)
{
    const uint64_t sizes[] = {
        sizeof(struct spool_header), sizeof(struct spool_class), sizeof(struct spool_totals),
        sizeof(struct stats_node),   sizeof(struct stats_shard), sizeof(struct spool_series),
        sizeof(union series_item),   sizeof(struct top4_cells),  sizeof(struct top4_table),
    };

    return hash_bytes(hash_bytes(0, IOTREE_VERSION, sizeof IOTREE_VERSION), (const char *)sizes,
                      sizeof sizes) |
           1;
}

#define SPOOL_MAGIC spool_magic()

#endif
