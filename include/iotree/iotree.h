/* iotree: counters of your own, in the tree that the I/O probes count into. For C99 and C++.
 *
 *     enum { HITS, BYTES };
 *     static const iotree_counter_t counters[] = {
 *         {"hits", IOTREE_COUNT, IOTREE_SUM, "look-ups that found their key"},
 *         {"bytes", IOTREE_BYTES, IOTREE_SUM, "bytes that they returned"},
 *     };
 *
 *     iotree_class_register(&cls, "cache", "a block cache", counters, 2);
 *     iotree_node_create(&node, cls, IOTREE_ROOT, "-%s", name);
 *     iotree_add(node, HITS, 1);
 *
 * Any thread may call any function, and errno is kept. A signal handler may call the updates and
 * iotree_now. While statistics are off, new nodes are NULL and calls on them do nothing.
 * Compiling with -DIOTREE_COMPILE_OUT removes every call, and the need for the library.
 */
#ifndef IOTREE_IOTREE_H
#define IOTREE_IOTREE_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The numbers are those of UCX's ucs_status_t. */
typedef enum iotree_status {
    IOTREE_OK = 0,
    IOTREE_ERR_IO = -3,        /* a dump didn't reach one of its destinations */
    IOTREE_ERR_NO_MEMORY = -4, /* see IOTREE_MEMORY_LIMIT */
    IOTREE_ERR_INVALID = -5,  /* a bad name or counter, a freed node, or the wrong kind of update */
    IOTREE_ERR_BUSY = -15,    /* called by a signal handler that interrupted such a call */
    IOTREE_ERR_EXISTS = -18,  /* another class has this name */
    IOTREE_ERR_LIMIT = -21,   /* over 65,536 counters, 65,535 bytes of name or 250 levels */
    IOTREE_ERR_DISABLED = -22 /* statistics are off and can't be turned on */
} iotree_status_t;

typedef enum iotree_unit {
    IOTREE_COUNT = 0,
    IOTREE_BYTES = 1,
    IOTREE_NANOSECONDS = 2, /* a duration; text shows it in seconds */
    IOTREE_TIMESTAMP = 3,   /* nanoseconds since 1970 */
    IOTREE_LEVEL = 4,       /* signed, and may fall: a queue's length. Only with IOTREE_SUM */
    IOTREE_OPAQUE = 5       /* in walks only: an id, or the bits of a double */
} iotree_unit_t;

/* How the values of threads, nodes, processes and ranks become one. */
typedef enum iotree_merge {
    IOTREE_SUM = 0,
    IOTREE_MAX = 1,
    IOTREE_MIN = 2,
    IOTREE_COMPOUND = 3 /* in walks only: one of several values that merge together */
} iotree_merge_t;

typedef struct iotree_counter {
    const char *name; /* letters, digits and underscores */
    iotree_unit_t unit;
    iotree_merge_t merge;
    const char *help; /* may be NULL */
} iotree_counter_t;

/* Handles. They stay good in a forked child, whose counts start from zero. */
typedef struct iotree_class iotree_class_t;
typedef struct iotree_node iotree_node_t;

#define IOTREE_ROOT NULL

/* One node of a snapshot. All of it is lent until the visitor returns. */
typedef struct iotree_entry {
    const char *class_name; /* "" for the root */
    const char *name;
    unsigned depth; /* 0 for the root */
    int freed;
    size_t count;
    const iotree_counter_t *counters;
    const uint64_t *values;
} iotree_entry_t;

/* Gives 0 to go on, and anything else to end the walk. */
typedef int iotree_visitor_t(const iotree_entry_t *entry, void *argument);

/* One place in the aggregate. It is valid, and keeps its offset, for the life of the process. */
typedef struct iotree_total {
    const char *class_name;
    iotree_counter_t counter;
} iotree_total_t;

#ifdef IOTREE_COMPILE_OUT
#include <iotree/compiled_out.h>
#else

#define IOTREE_API __attribute__((visibility("default")))

/* Statistics are on under `iotree run`, with the probes preloaded, and when IOTREE_STATS_DEST is
 * set. This turns them on in any case, for a program that reads its own counters. */
IOTREE_API iotree_status_t iotree_enable(void);
IOTREE_API int iotree_is_enabled(void);

/* Everything is copied, so the caller's library may be unloaded. Registering an equal class again
 * gives the same handle. On failure *cls is NULL. */
IOTREE_API iotree_status_t iotree_class_register(iotree_class_t **cls, const char *name,
                                                 const char *help, const iotree_counter_t *counters,
                                                 size_t count);

/* Text shows the name right after the class's, so it usually starts with "-". On failure *node is
 * NULL, which is safe to update and to free. */
IOTREE_API iotree_status_t iotree_node_create(iotree_node_t **node, iotree_class_t *cls,
                                              iotree_node_t *parent, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
IOTREE_API iotree_status_t iotree_node_vcreate(iotree_node_t **node, iotree_class_t *cls,
                                               iotree_node_t *parent, const char *format,
                                               va_list list) __attribute__((format(printf, 4, 0)));

/* No thread may be updating the node. Its counts stay in every dump and total, and its children
 * live on. Past IOTREE_STATS_FREED_LIMIT, freed nodes merge into one "-<freed>" for each parent and
 * class. */
IOTREE_API iotree_status_t iotree_node_free(iotree_node_t *node);

/* The updates. `counter` is its place in the class. Adding needs IOTREE_SUM, iotree_max needs
 * IOTREE_MAX and iotree_min IOTREE_MIN; any counter can be set. */
static inline iotree_status_t iotree_add(iotree_node_t *node, unsigned counter, uint64_t amount);
static inline iotree_status_t iotree_set(iotree_node_t *node, unsigned counter, uint64_t value);
static inline iotree_status_t iotree_max(iotree_node_t *node, unsigned counter, uint64_t value);
static inline iotree_status_t iotree_min(iotree_node_t *node, unsigned counter, uint64_t value);

/* iotree_now gives the nanoseconds of a steady clock. iotree_add_time adds to a counter those that
 * have passed since `start`, an earlier result of iotree_now. */
IOTREE_API uint64_t iotree_now(void);
static inline iotree_status_t iotree_add_time(iotree_node_t *node, unsigned counter,
                                              uint64_t start);

/* Dumps to every destination of IOTREE_STATS_DEST, and returns when that is done. */
IOTREE_API iotree_status_t iotree_dump(void);

/* Visits a snapshot of the whole tree, parents first. The visitor may call any of these. */
IOTREE_API iotree_status_t iotree_walk(iotree_visitor_t *visitor, void *argument);

/* The aggregate: every IOTREE_SUM counter, summed over all nodes of its class, freed ones too.
 * Fills up to `room` totals and gives how many there are. Its cost doesn't depend on the tree. */
IOTREE_API size_t iotree_aggregate(uint64_t *totals, size_t room);

/* The class and counter whose total stands at an offset of the aggregate; NULL past the end. */
IOTREE_API const iotree_total_t *iotree_aggregate_index(size_t offset);

/* The calling thread's part of one total. Use differences: it may start above zero, because a new
 * thread takes over the memory of one that ended. */
IOTREE_API uint64_t iotree_aggregate_of_thread(size_t offset);

/* For a tool with output of its own: files first met from now on whose path, or a directory on it,
 * matches this shell pattern stay in the tree, but out of the aggregate. */
IOTREE_API iotree_status_t iotree_aggregate_exclude(const char *pattern);

/* A phase is a step of the program, such as "load" or "checkpoint". Phases add up by name in the
 * job's log, and nest. Each thread has its own; one that has none open counts in the main thread's,
 * and a child process in the one that started it. A name has 1 to 255 bytes, and is cut if longer.
 * Every begin needs its end, whatever status it gave. Past 1,000 phases or 32 levels it gives
 * IOTREE_ERR_LIMIT, and the I/O counts in the phase around it. An end without a begin is
 * IOTREE_ERR_INVALID. */
IOTREE_API iotree_status_t iotree_phase_begin(const char *name);
IOTREE_API iotree_status_t iotree_phase_end(void);

/* An epoch is a stretch whose file I/O gets a log of its own, beside the job's. Beginning one ends
 * the one before. Neither call involves another process: the Nth epochs of all ranks make log N.
 * Ending without a beginning, or beginning after MPI_Finalize, is IOTREE_ERR_INVALID. */
IOTREE_API iotree_status_t iotree_epoch_begin(const char *name);
IOTREE_API iotree_status_t iotree_epoch_end(void);

IOTREE_API const char *iotree_status_text(iotree_status_t status);

#include <iotree/updates.h>
#endif

#ifdef __cplusplus
}
#endif

#endif
