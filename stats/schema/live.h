/* The classes of the live tree, which a collector serves and of which a digest is one branch:
 *
 *   (root)
 *     collector                 a collector's only: what it has received and refused
 *     job NAME
 *       totals, system, ucx     a collector's only: as below, summed over every process that the
 *                               job has had, so they never go down. `ucx` holds class totals
 *       labels, mounts          a collector's only: those of its first sender but for the step, and
 *                               its loads, summed as the totals are and without durations
 *       host NAME
 *         sender COMMAND        one program of one process
 *           labels              whose job it is (config/job_labels.h)
 *             user NAME         one for each label that isn't empty, whose key is the class
 *           totals              an unnamed entry for each class: posix, stdio, a program's own...
 *           system              the same for files under system prefixes, which `totals` leaves out
 *           mounts              what `totals` has of POSIX, stdio and directories, by mount
 *             load PATH         its first LIVE_MOST_MOUNTS, and LIVE_OTHERS for the rest
 *               durations KIND  of its reads, its writes and its metadata calls
 *           layer posix         one for each layer with busy files
 *             file PATH         busiest first
 *           own                 the newest of the program's own nodes
 *           phases              as many as there is room for (stats/schema/phases.h)
 *             phase NAME        nested; the main thread's is the first of its siblings
 *           filtered            if the sender has a filter, which may have left counters out
 *           ucx                 a collector's only: the tree that UCX sent for this process
 *
 * Totals hold the summed counters that aren't zero, and any entry without content may be absent.
 * So find entries with stats_entry_is or stats_entry_child, and read them with stats_entry_value.
 */
#ifndef IOTREE_STATS_SCHEMA_LIVE_H
#define IOTREE_STATS_SCHEMA_LIVE_H

#include "config/job_labels.h"
#include "stats/schema/process.h"

/* Where a collector serves the tree, as a JSON dump. `?job=NAME` keeps one job, and `?depth=N` the
 * top N levels, the root's included. Without a depth, a client that accepts only the second gets a
 * binary dump. */
#define LIVE_TREE_PATH "/tree"
#define LIVE_BINARY_TYPE "application/x-iotree"

enum { LIVE_HTTP_PORT = 37874, LIVE_MOST_MOUNTS = 16, LIVE_LONGEST_MOUNT = 128 };

/* Names for all that is past a limit, and for what a sender didn't tell. */
#define LIVE_OTHERS "<other>"
#define LIVE_UNKNOWN "<unknown>"

/* A job is running if any of its processes is, and else silent if any is. */
enum live_state { LIVE_RUNNING, LIVE_FINISHED, LIVE_SILENT, LIVE_STATES };

/* clang-format off */
#define JOB_COUNTERS(X) \
    /* name         part  unit    merge        role  help */ \
    X(JOB_STATE,    MAIN, NUMBER, MAX,         NONE, "0 running, 1 finished, 2 silent") \
    X(JOB_RUNNING,  MAIN, COUNT,  SUM,         NONE, "processes that are sending") \
    X(JOB_FINISHED, MAIN, COUNT,  SUM,         NONE, "those that sent their last snapshot, listed or not") \
    X(JOB_SILENT,   MAIN, COUNT,  SUM,         NONE, "those that stopped without one, listed or not") \
    X(JOB_START,    MAIN, TIME,   MIN_NONZERO, NONE, "when its first process started") \
    X(JOB_HEARD,    MAIN, TIME,   MAX,         NONE, "when its latest snapshot came") \
    X(JOB_STALL,    MAIN, DURATION, SUM,       NONE, "the stall of all its senders")

#define SENDER_COUNTERS(X) \
    X(SENDER_STATE,    MAIN, NUMBER,   MAX,         NONE, "0 running, 1 finished, 2 silent") \
    X(SENDER_PID,      MAIN, NUMBER,   MAX,         NONE, "process id") \
    X(SENDER_RANK,     MAIN, NUMBER,   MAX,         NONE, "its rank; -1 outside a parallel job") \
    X(SENDER_START,    MAIN, TIME,     MIN_NONZERO, NONE, "when the program started") \
    X(SENDER_TIME,     MAIN, TIME,     MAX,         NONE, "when these counts were read, by its own clock") \
    X(SENDER_HEARD,    MAIN, TIME,     MAX,         NONE, "when they came, by the collector's") \
    X(SENDER_INTERVAL, MAIN, DURATION, MAX,         NONE, "time between its snapshots; 0 without a timer") \
    X(SENDER_STALL,    MAIN, DURATION, SUM,         NONE, "time that the observer saw it stall, if it is a lead")

#define LIVE_LOAD_COUNTERS(X) \
    X(LOAD_OPENS,          MAIN, COUNT,    SUM, OPENS,         "opens") \
    X(LOAD_READS,          MAIN, COUNT,    SUM, READ_CALLS,    "reads") \
    X(LOAD_WRITES,         MAIN, COUNT,    SUM, WRITE_CALLS,   "writes") \
    X(LOAD_BYTES_READ,     MAIN, BYTES,    SUM, BYTES_READ,    "bytes read") \
    X(LOAD_BYTES_WRITTEN,  MAIN, BYTES,    SUM, BYTES_WRITTEN, "bytes written") \
    X(LOAD_READ_TIME,      MAIN, DURATION, SUM, READ_TIME,     "time in reads") \
    X(LOAD_WRITE_TIME,     MAIN, DURATION, SUM, WRITE_TIME,    "time in writes and syncs") \
    X(LOAD_METADATA_CALLS, MAIN, COUNT,    SUM, NONE,          "metadata calls, failed ones too") \
    X(LOAD_METADATA_TIME,  MAIN, DURATION, SUM, NONE,          "time in metadata calls")

/* Each call is in the first bucket that fits. live_bucket_ns has their bounds. */
#define LIVE_DURATION_COUNTERS(X) \
    X(TO_10_US,   MAIN, COUNT,    SUM, NONE, "") \
    X(TO_30_US,   MAIN, COUNT,    SUM, NONE, "") \
    X(TO_100_US,  MAIN, COUNT,    SUM, NONE, "") \
    X(TO_300_US,  MAIN, COUNT,    SUM, NONE, "") \
    X(TO_1_MS,    MAIN, COUNT,    SUM, NONE, "") \
    X(TO_3_MS,    MAIN, COUNT,    SUM, NONE, "") \
    X(TO_10_MS,   MAIN, COUNT,    SUM, NONE, "") \
    X(TO_30_MS,   MAIN, COUNT,    SUM, NONE, "") \
    X(TO_100_MS,  MAIN, COUNT,    SUM, NONE, "") \
    X(TO_300_MS,  MAIN, COUNT,    SUM, NONE, "") \
    X(TO_1_S,     MAIN, COUNT,    SUM, NONE, "") \
    X(TO_10_S,    MAIN, COUNT,    SUM, NONE, "") \
    X(OVER_10_S,  MAIN, COUNT,    SUM, NONE, "") \
    X(TOOK_ABOUT, MAIN, DURATION, SUM, NONE, "their time, from the middles of the probes' bins")

#define LIVE_FILE_COUNTERS(X) \
    X(FILE_OPENS,         MAIN, COUNT, SUM, OPENS,         "opens") \
    X(FILE_READS,         MAIN, COUNT, SUM, READ_CALLS,    "reads") \
    X(FILE_WRITES,        MAIN, COUNT, SUM, WRITE_CALLS,   "writes") \
    X(FILE_BYTES_READ,    MAIN, BYTES, SUM, BYTES_READ,    "bytes read") \
    X(FILE_BYTES_WRITTEN, MAIN, BYTES, SUM, BYTES_WRITTEN, "bytes written")

#define LIVE_PHASES_COUNTERS(X) \
    X(PHASES_LEFT_OUT, MAIN, COUNT, SUM, NONE, "phases that the snapshot had no room for")

/* The lines from REFUSED_FOREIGN on are the causes of a refusal. */
#define COLLECTOR_COUNTERS(X) \
    X(COLLECTOR_DATAGRAMS, MAIN, COUNT, SUM, NONE, "datagrams received") \
    X(COLLECTOR_BYTES,     MAIN, BYTES, SUM, NONE, "bytes in them") \
    X(COLLECTOR_SNAPSHOTS, MAIN, COUNT, SUM, NONE, "snapshots accepted") \
    X(COLLECTOR_REORDERED, MAIN, COUNT, SUM, NONE, "fragments that came out of order, and were used") \
    X(COLLECTOR_OVERFLOWS, MAIN, COUNT, SUM, NONE, "datagrams that the kernel dropped for lack of room") \
    X(COLLECTOR_FOLDED,    MAIN, COUNT, SUM, NONE, "times that counts went to the overflow label set") \
    X(REFUSED_FOREIGN,     MAIN, COUNT, SUM, NONE, "datagrams of neither format") \
    X(REFUSED_FORBIDDEN,   MAIN, COUNT, SUM, NONE, "datagrams from a source that isn't allowed") \
    X(REFUSED_CUT,         MAIN, COUNT, SUM, NONE, "datagrams shorter than their header says") \
    X(REFUSED_OVERSIZED,   MAIN, COUNT, SUM, NONE, "datagrams that are too long, or of too long a snapshot") \
    X(REFUSED_REPEATED,    MAIN, COUNT, SUM, NONE, "datagrams or snapshots that had come before") \
    X(REFUSED_CORRUPT,     MAIN, COUNT, SUM, NONE, "fragments that don't fit, and snapshots that can't be read") \
    X(REFUSED_INCOMPLETE,  MAIN, COUNT, SUM, NONE, "snapshots of which a fragment never came") \
    X(REFUSED_STALE,       MAIN, COUNT, SUM, NONE, "snapshots that a later one overtook") \
    X(REFUSED_DEEP,        MAIN, COUNT, SUM, NONE, "snapshots with too deep a tree") \
    X(REFUSED_FULL,        MAIN, COUNT, SUM, NONE, "snapshots past the limit of senders, jobs or memory") \
    X(REFUSED_SERIES,      MAIN, COUNT, SUM, NONE, "totals past the limit of distinct counters")
/* clang-format on */

STATS_DECLARE(live_job_class, JOB_COUNTERS);
STATS_DECLARE(live_sender_class, SENDER_COUNTERS);
STATS_DECLARE(live_load_class, LIVE_LOAD_COUNTERS);
STATS_DECLARE(live_durations_class, LIVE_DURATION_COUNTERS);
STATS_DECLARE(live_file_class, LIVE_FILE_COUNTERS);
STATS_DECLARE(live_phases_class, LIVE_PHASES_COUNTERS);
STATS_DECLARE(live_collector_class, COLLECTOR_COUNTERS);

/* These have no counters. `system` is system_class. */
extern const struct stats_class live_host_class;
extern const struct stats_class live_totals_class;
extern const struct stats_class live_labels_class;
extern const struct stats_class live_mounts_class;
extern const struct stats_class live_layer_class;
extern const struct stats_class live_own_class;
extern const struct stats_class live_filtered_class;
extern const struct stats_class live_ucx_class;

/* The names of `durations` entries. */
enum live_kind { LIVE_READS, LIVE_WRITES, LIVE_METADATA, LIVE_KINDS };

extern const char *const live_kind_words[LIVE_KINDS];
extern const uint64_t live_bucket_ns[OVER_10_S];

/* Gives a sender's or a job's entry its labels. The tree remembers a lack of memory. */
void live_add_labels(struct stats_tree *tree, struct stats_entry *owner,
                     const struct job_labels *labels);

/* Reads them back. An entry of an earlier release has none. */
void live_read_labels(const struct stats_entry *owner, struct job_labels *labels);

/* A sender's application is as in config/application.h, or LIVE_UNKNOWN. */
void live_name_app(char app[LONGEST_JOB_LABEL + 1], const char *command);

/* Gives this release's class of a name, for its roles and help, or NULL. live_class_named knows
 * the layers and the classes beside their files. It links them all, so the runtime has a finder of
 * its own. */
typedef const struct stats_class *live_class_finder(const char *name);
live_class_finder live_class_named;

/* Whether rows of the class of this name count in a load: those of directories, and of the layers
 * that call no other. The bytes of the other layers go through these, and would count twice. */
bool live_load_includes(const char *name);

/* Adds to a load a row of such a class, which is this release's. */
void live_load_add(uint64_t load[LIVE_LOAD_COUNTERS_COUNT], const struct stats_class *cls,
                   const uint64_t *row);

/* Sets a load to what a sender's or a job's `totals` say. */
void live_load_of_totals(uint64_t load[LIVE_LOAD_COUNTERS_COUNT], const struct stats_entry *owner);

/* Calls `take` for each mount of a sender or a job. If it has no `mounts`, as when its release is
 * older or its filter leaves them out, its totals are those of a mount LIVE_UNKNOWN, without an
 * entry. */
struct live_load {
    const char *mount;
    const struct stats_entry *entry;
    uint64_t values[LIVE_LOAD_COUNTERS_COUNT];
};

void live_each_load(const struct stats_entry *owner,
                    void (*take)(void *context, const struct live_load *load), void *context);

#endif
