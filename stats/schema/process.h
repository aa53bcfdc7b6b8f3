/* The classes that frame a process's files:
 *
 *   HOST:PID
 *     process COMMAND        one for each program that the process ran, in order
 *       ledger               stats/schema/ledger.h
 *       tracer               stats/schema/tracer.h
 *     signalled PID          a process that this one signalled, or saw die of a signal
 *     watched PID.BIRTH      what the observer saw of it or a descendant (stats/schema/waits.h)
 *     HOST:PID               the programs of another process whose counts are merged into this one
 *     rank                   once MPI_Init has returned
 *     epoch NAME             one for each that began, in order
 *     phases                 stats/schema/phases.h
 *     missing                only if some calls were not counted (stats/missing.h)
 *     system                 the folded system prefixes
 *       posix /usr
 *     mount PATH
 *       filesystem TYPE
 *       posix FILE, stdio FILE, mpiio FILE
 *         link_target PATH   if FILE is a symbolic link
 *     stacks                 stats/schema/stacks.h
 */
#ifndef IOTREE_STATS_SCHEMA_PROCESS_H
#define IOTREE_STATS_SCHEMA_PROCESS_H

#include "stats/schema/roles.h"

/* The last component of the record that takes a mount's new files past the memory limit. */
#define OVERFLOW_RECORD_NAME "<folded>"

/* What a digest reads of a mount's live node. Its link leads to its latencies, and this word of its
 * state says how many mounts the program had met before. */
enum { MOUNT_STATE_NUMBER = 3 };

/* Values of PROCESS_ENDING. */
enum process_ending {
    PROCESS_UNSEEN, /* it called exec, or a signal that nobody reported ended it */
    PROCESS_EXITED,
    PROCESS_KILLED,
    PROCESS_RUNNING,   /* still, when its counters were read */
    PROCESS_FINALIZED, /* it went on after MPI_Finalize had written the log */
};

/* clang-format off */
#define PROCESS_COUNTERS(X) \
    /* name              part     unit    merge        role  help */ \
    X(PROCESS_ID,        MAIN,    NUMBER, MAX,         NONE, "process id") \
    X(PROCESS_PARENT_ID, MAIN,    NUMBER, MAX,         NONE, "its parent's") \
    X(PROCESS_RANK,      DERIVED, NUMBER, MAX,         NONE, "its rank in the job log; -1 without records") \
    X(PROCESS_START,     MAIN,    TIME,   MIN_NONZERO, NONE, "when the program started") \
    X(PROCESS_END,       MAIN,    TIME,   MAX,         NONE, "when it ended, if that is known") \
    X(PROCESS_ENDING,    MAIN,    NUMBER, MAX,         NONE, "0 not seen, 1 exited, 2 killed, 3 running, 4 in MPI_Finalize") \
    X(PROCESS_STATUS,    MAIN,    NUMBER, MAX,         NONE, "its exit status, or the signal")

#define SIGNALLED_COUNTERS(X) \
    X(SIGNALLED_SENT,  MAIN, NUMBER, MAX, NONE, "the signal by which this process asked it to end") \
    X(SIGNALLED_FATAL, MAIN, NUMBER, MAX, NONE, "the signal that this process saw it die of") \
    X(SIGNALLED_TIME,  MAIN, TIME,   MAX, NONE, "when the later of those happened")

#define RANK_NODE_COUNTERS(X) \
    X(RANK_NUMBER,    MAIN, NUMBER, MAX, NONE, "its rank in MPI_COMM_WORLD") \
    X(RANK_JOB_SIZE,  MAIN, NUMBER, MAX, NONE, "how many ranks there are") \
    X(RANK_JOB_KEY,   MAIN, ID,     MAX, NONE, "a random number that all of them share") \
    X(RANK_JOB_PID,   MAIN, NUMBER, MAX, NONE, "the process id of rank 0") \
    X(RANK_JOB_START, MAIN, TIME,   MAX, NONE, "when the first of them started")

#define EPOCH_COUNTERS(X) \
    X(EPOCH_NUMBER, MAIN, NUMBER, MAX,         NONE, "its place among the process's epochs, from 1") \
    X(EPOCH_START,  MAIN, TIME,   MIN_NONZERO, NONE, "when it began") \
    X(EPOCH_END,    MAIN, TIME,   MAX,         NONE, "when it ended, if it did")

#define MOUNT_COUNTERS(X) \
    X(MOUNT_BLOCK_SIZE,   MAIN, BYTES, MAX, NONE, "block size of the file system") \
    X(MOUNT_FOLDED_CALLS, MAIN, COUNT, SUM, NONE, "calls that found no room in their file's own record")
/* clang-format on */

STATS_DECLARE(process_class, PROCESS_COUNTERS);
STATS_DECLARE(signalled_class, SIGNALLED_COUNTERS);
STATS_DECLARE(rank_class, RANK_NODE_COUNTERS);
STATS_DECLARE(epoch_class, EPOCH_COUNTERS);
STATS_DECLARE(mount_class, MOUNT_COUNTERS);

/* These have no counters. */
extern const struct stats_class filesystem_class;
extern const struct stats_class system_class;
extern const struct stats_class link_target_class;

/* Adds a process's counts to the tree of another, which may be empty. If their names differ, its
 * programs go under a HOST:PID of their own. A program that is there already is only brought up to
 * date. False without memory. */
bool process_absorb(struct stats_tree *into, const struct stats_entry *process);

#endif
