/* What the observer saw of a process, from outside:
 *
 *   watched PID.BIRTH
 *     program NAME       one for each that it was seen to run, in order
 *     ledger             stats/schema/ledger.h
 *     waits              only for a lead: the command, or a rank
 *       time_bins COUNTER  when the time of that counter was spent (stats/schema/time_bins.h)
 *     waited PATH        a file or a directory; "" for waits that name none
 *     waited_phase NAME  nested as its phases are, if it stands for a lead; each without the others
 *       waited PATH      only what it stalled for
 *       time_bins        when it was the innermost
 *
 * Every counter only grows, and the larger of two values wins. So a log may hold the same process
 * twice, as a rank saw it in MPI_Finalize and as it ended, and readers simply merge the two.
 *
 * For live views, a lead's stall is also added to `stall_ns` in the header of its own spool. */
#ifndef IOTREE_STATS_SCHEMA_WAITS_H
#define IOTREE_STATS_SCHEMA_WAITS_H

#include "base/digits.h"
#include "stats/schema/roles.h"

/* The name that stands for all files with an executable mapping. */
#define WAITED_LIBRARIES "<libraries>"

/* clang-format off */
#define WATCHED_COUNTERS(X) \
    /* name                    part  unit      merge        role  help */ \
    X(WATCHED_ID,              MAIN, NUMBER,   MAX,         NONE, "process id, as the process knows it") \
    X(WATCHED_BIRTH,           MAIN, NUMBER,   MAX,         NONE, "when it began, in clock ticks since boot") \
    X(WATCHED_PARENT_ID,       MAIN, NUMBER,   MAX,         NONE, "its parent's id; 0 for the command") \
    X(WATCHED_PARENT_BIRTH,    MAIN, NUMBER,   MAX,         NONE, "when that began") \
    X(WATCHED_FIRST_SEEN,      MAIN, TIME,     MIN_NONZERO, NONE, "when the observer found it") \
    X(WATCHED_LAST_SEEN,       MAIN, TIME,     MAX,         NONE, "when it last did") \
    X(WATCHED_IS_GONE,         MAIN, NUMBER,   MAX,         NONE, "1 once it was found to have ended") \
    X(WATCHED_MAIN_RUNNING,    MAIN, DURATION, MAX,         NONE, "time that its main thread ran, or waited for a processor") \
    X(WATCHED_THREADS_RUNNING, MAIN, DURATION, MAX,         NONE, "the same, summed over its other threads") \
    X(WATCHED_MAIN_BLOCKED,    MAIN, DURATION, MAX,         NONE, "time that its main thread was blocked in file calls") \
    X(WATCHED_THREADS_BLOCKED, MAIN, DURATION, MAX,         NONE, "the same, summed over its other threads") \
    X(WATCHED_FAULTING,        MAIN, DURATION, MAX,         NONE, "time blocked in page faults, summed over all threads") \
    X(WATCHED_UNBROKEN_HELP,   MAIN, DURATION, MAX,         NONE, "the most that a thread or child of it was busy, less ten times its pauses") \
    X(WATCHED_REFUSED,         MAIN, DURATION, MAX,         NONE, "time for which /proc hid its main thread's calls")

#define WAITED_COUNTERS(X) \
    X(WAITED_CALL_TIME,    MAIN, DURATION, MAX, NONE, "time blocked in calls on it, summed over threads") \
    X(WAITED_FAULT_TIME,   MAIN, DURATION, MAX, NONE, "the same in page faults, while its mapping grew most") \
    X(WAITED_CALL_STALL,   MAIN, DURATION, MAX, NONE, "the part of the calls' time in which a lead stalled for them") \
    X(WAITED_FAULT_STALL,  MAIN, DURATION, MAX, NONE, "the same of the faults' time") \
    X(WAITED_LOADER_TIME,  MAIN, DURATION, MAX, NONE, "the part of the calls' time that went to loading programs and libraries") \
    X(WAITED_LOADER_STALL, MAIN, DURATION, MAX, NONE, "the same of their stall") \
    X(WAITED_MAPPED_BYTES, MAIN, BYTES,    MAX, NONE, "bytes that were seen to appear in its mappings")

#define WAITED_PHASE_COUNTERS(X) \
    X(PHASE_FILE_CALLS,     MAIN, DURATION, MAX, NONE, "time that the main thread was blocked in a file call") \
    X(PHASE_PAGE_FAULTS,    MAIN, DURATION, MAX, NONE, "that it stalled for a page fault, its own or a helper's") \
    X(PHASE_HELPERS_CALLS,  MAIN, DURATION, MAX, NONE, "that it waited while a helper was blocked in a file call") \
    X(PHASE_CHILD_RUNNING,  MAIN, DURATION, MAX, NONE, "that it waited while the main thread of a descendant ran") \
    X(PHASE_THREAD_RUNNING, MAIN, DURATION, MAX, NONE, "that it waited while another thread ran") \
    X(PHASE_NO_STALL,       MAIN, DURATION, MAX, NONE, "that it did anything else")

#define WAITS_COUNTERS(X) \
    X(WAITS_TOTAL, MAIN, DURATION, ARG_MAX(WAITS_RUNNING, WAITS_START - WAITS_TOTAL), NONE, "the lead's time, which the next nine divide") \
    X(WAITS_RUNNING,        MAIN, DURATION, FOLLOWS, NONE, "it ran, or waited for a processor") \
    X(WAITS_CHILD_RUNNING,  MAIN, DURATION, FOLLOWS, NONE, "it waited while the main thread of a descendant ran") \
    X(WAITS_THREAD_RUNNING, MAIN, DURATION, FOLLOWS, NONE, "it waited while another thread ran") \
    X(WAITS_FILE_CALLS,     MAIN, DURATION, FOLLOWS, NONE, "it was blocked in a file call") \
    X(WAITS_PAGE_FAULTS,    MAIN, DURATION, FOLLOWS, NONE, "it was blocked in a page fault") \
    X(WAITS_HELPERS_IO,     MAIN, DURATION, FOLLOWS, NONE, "it waited while a helper was blocked in either") \
    X(WAITS_SOCKETS,        MAIN, DURATION, FOLLOWS, NONE, "it or its helpers waited on sockets") \
    X(WAITS_SLEEP,          MAIN, DURATION, FOLLOWS, NONE, "it slept for a set time") \
    X(WAITS_OTHER,          MAIN, DURATION, FOLLOWS, NONE, "it waited for a pipe, lock, terminal or device, or was stopped") \
    X(WAITS_SCHEDULED,      MAIN, DURATION, FOLLOWS, NONE, "WAITS_RUNNING by the scheduler's own count, which is exact") \
    X(WAITS_HIDDEN,         MAIN, DURATION, FOLLOWS, NONE, "time in which a helper was blocked in I/O, and it did not stall") \
    X(WAITS_IS_RANK,        MAIN, NUMBER,   FOLLOWS, NONE, "1 if a launcher started it") \
    X(WAITS_START,          MAIN, TIME,     FOLLOWS, NONE, "when its time began")
/* clang-format on */

STATS_DECLARE(watched_class, WATCHED_COUNTERS);
STATS_DECLARE(waited_class, WAITED_COUNTERS);
STATS_DECLARE(waited_phase_class, WAITED_PHASE_COUNTERS);
STATS_DECLARE(waits_class, WAITS_COUNTERS);

/* It has no counters. */
extern const struct stats_class program_class;

/* The name of a `watched` node. */
enum { WATCHED_NAME_ROOM = 2 * DECIMAL_ROOM + 2 };

static inline void watched_name(char name[WATCHED_NAME_ROOM], uint64_t id, uint64_t birth)
{
    *put_decimal(stpcpy(put_decimal(name, id), "."), birth) = '\0';
}

static inline bool waits_is_stall(unsigned counter)
{
    return counter >= WAITS_FILE_CALLS && counter <= WAITS_HELPERS_IO;
}

#endif
