/* A program's ledger: what the kernel has counted of its process, and how much of that the probes
 * can account for. It is a child of a `process`, of its `tracer`, or of a `watched`
 * (stats/schema/waits.h).
 *
 * The kernel's figures run from the fork, through every exec, and include the children that the
 * process has reaped. joblog/analysis/ledger.h takes those out again.
 *
 * The probes' ledger has a `time_bins` child (stats/schema/time_bins.h) for each kind of its time
 * that was placed in the run. Calls are placed as stacks are taken, so only roughly. */
#ifndef IOTREE_STATS_SCHEMA_LEDGER_H
#define IOTREE_STATS_SCHEMA_LEDGER_H

#include "config/layer_list.h"
#include "stats/schema/roles.h"

/* clang-format off */
#define LEDGER_COUNTERS(X) \
    /* name                    part     unit      merge role help */ \
    X(LEDGER_READ,             MAIN,    BYTES,    MAX, NONE, "bytes of read calls on anything, with reaped children's") \
    X(LEDGER_WRITTEN,          MAIN,    BYTES,    MAX, NONE, "the same of write calls") \
    X(LEDGER_STORAGE_READ,     MAIN,    BYTES,    MAX, NONE, "bytes fetched from storage, with reaped children's") \
    X(LEDGER_STORAGE_WRITTEN,  MAIN,    BYTES,    MAX, NONE, "the same that were sent, or made dirty") \
    X(LEDGER_MAJOR_FAULTS,     MAIN,    COUNT,    MAX, NONE, "page faults that needed I/O, with reaped children's") \
    X(LEDGER_USER_TIME,        MAIN,    DURATION, MAX, NONE, "processor time in the program, with reaped children's") \
    X(LEDGER_SYSTEM_TIME,      MAIN,    DURATION, MAX, NONE, "the same in the kernel") \
    X(LEDGER_TAKEN,            MAIN,    TIME,     MAX, NONE, "when the kernel last gave those figures") \
    X(LEDGER_HAS_BYTES,        MAIN,    NUMBER,   MAX, NONE, "1 if it gave the bytes too") \
    X(LEDGER_HAS_REAPED,       MAIN,    NUMBER,   MAX, NONE, "1 if they include any child") \
    X(LEDGER_BIRTH,            MAIN,    NUMBER,   MAX, NONE, "when the process began, in clock ticks since boot") \
    X(LEDGER_OTHER_READ,       MAIN,    BYTES,    MAX, NONE, "bytes from pipes, sockets and devices, dropped by streams, or our own") \
    X(LEDGER_OTHER_WRITTEN,    MAIN,    BYTES,    MAX, NONE, "the same that were written") \
    X(LEDGER_OTHER_CALLS,      MAIN,    COUNT,    MAX, NONE, "calls that moved those") \
    X(LEDGER_UNBOOKED_READ,    MAIN,    BYTES,    MAX, NONE, "counted bytes that the kernel leaves out: rings, libaio, splice") \
    X(LEDGER_UNBOOKED_WRITTEN, MAIN,    BYTES,    MAX, NONE, "the same that were written") \
    X(LEDGER_THREAD_CALL_TIME, MAIN,    DURATION, MAX, NONE, "the part of LEDGER_CALL_TIME known not to be the main thread's") \
    X(LEDGER_MESSAGE_TIME,     MAIN,    DURATION, MAX, NONE, "the main thread's time in MPI calls that wait for other ranks") \
    X(LEDGER_MAPPINGS,         MAIN,    COUNT,    MAX, NONE, "mappings of files that it still had") \
    X(LEDGER_COUNTED_READ,     DERIVED, BYTES,    SUM, NONE, "bytes read in its POSIX and STDIO records, system prefixes too") \
    X(LEDGER_COUNTED_WRITTEN,  DERIVED, BYTES,    SUM, NONE, "the same that were written") \
    X(LEDGER_CALL_TIME,        DERIVED, DURATION, SUM, NONE, "all threads' time in counted calls")
/* clang-format on */

STATS_DECLARE(ledger_class, LEDGER_COUNTERS);

/* Those kinds, and the names of their bins. */
enum placed_time { PLACED_MAIN_CALLS, PLACED_THREAD_CALLS, PLACED_MESSAGES, PLACED_TIMES };

extern const char *const placed_time_names[PLACED_TIMES];

/* The counters before this one are the kernel's figures. */
enum { LEDGER_FIGURES = LEDGER_TAKEN };

/* The time and the collective calls of some threads, by layer. Directories are under LAYER_NONE. */
struct call_times {
    uint64_t ns[MODULE_IDS];
    uint64_t collectives;
};

/* Their time in counted calls. A library's includes that of the layers beneath it. It is left out
 * if any call was collective, since it may then be a wait for another rank. */
uint64_t ledger_call_time(const struct call_times *times);

/* The ledger that the tracer kept of a `process`; and the probes' one, or else that. Both may be
 * NULL. */
struct stats_entry *ledger_of_tracer(const struct stats_entry *program);
struct stats_entry *ledger_of_program(const struct stats_entry *program);

/* Sets the derived counters in the snapshot of one program, if it has a ledger. */
void ledger_complete(struct stats_entry *root);

#endif
