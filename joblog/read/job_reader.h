/* The one reader of job logs, ours and Darshan's. It streams a job's processes and then its rows,
 * and hides how they were stored.
 *
 * A log spreads one file's counts over a record, extra counters in the trailer, and the late logs
 * that followed it (joblog/read/late.h). The reader holds the last two, which are small, and joins
 * them to each record as that streams past. A reader has one user at a time. */
#ifndef IOTREE_JOBLOG_READ_JOB_READER_H
#define IOTREE_JOBLOG_READ_JOB_READER_H

#include "joblog/darshan/reader.h"
#include "joblog/darshan/record.h"
#include "joblog/read/mounts.h"

/* What screens call a row without a name. */
#define UNNAMED_ROW "<unnamed>"

/* All that one rank counted of one file, dataset or variable. The name and the mount last as long
 * as the reader, and the rest until the visit ends. */
struct job_row {
    enum layer_id layer;
    int64_t rank; /* or RANK_SHARED */
    uint64_t id;
    const char *name;                  /* escaped as a line is; NULL if the log has none */
    const struct job_mount *mount;     /* NULL if none is known */
    uint64_t *values;                  /* in the order and the units of the layer's class */
    const struct stats_entry *details; /* NULL, or the parent of entries such as hints */
    const struct record *record;       /* NULL if there was none; for a merge to pass on */
};

/* A rank whose counts went into a shared row may have left a row with nothing but its hints. */
static inline bool job_row_has_only_hints(const struct job_row *row)
{
    return !row->record && row_is_zero(row->values, layers[row->layer].cls->count);
}

/* One rank's bytes over time: the bins of a layer's heatmap, or the traced calls on a file. */
struct job_timeline {
    int64_t rank;
    const char *name; /* of the heatmap, as in stats/schema/heatmap.h, or of the file */
    uint64_t id;
    enum layer_id traced;           /* LAYER_NONE for a heatmap */
    uint64_t bin_ns;                /* of a heatmap */
    char host[TRACE_HOST_ROOM + 1]; /* of a trace */
    size_t count;
    const struct stats_event *events; /* they last until the visit ends */
};

/* `log` has the header, the job's facts and the first failure. Late logs add to the job's length
 * at either end, to its ranks and to the modules that dropped records. */
struct job_reader {
    struct log_reader log;
    struct mounts mounts;
    const char *unprobed; /* once the processes are read: why the command had no probes, or NULL */
    bool lacks_late_logs; /* one of them can't be read */
    bool has_renames;     /* once the processes are read: whether a row will tell of a new name */

    struct role_columns columns[MODULE_IDS]; /* by layer */
    struct buffer late_paths;
    struct stats_tree held;    /* the details of rows, and the memory of all that is held */
    struct id_table fragments; /* by layer, rank and name */
    struct buffer fragment_lists[MODULE_IDS];
    struct buffer late_processes;
    struct id_table late_ranks;
    struct id_table layouts;
};

enum late_logs { WITHOUT_LATE_LOGS, WITH_LATE_LOGS };

/* If a late log can't be read, stderr says so and all of them are left out. The caller closes the
 * reader whatever the result. */
bool job_reader_open(struct job_reader *reader, const char *path, enum late_logs late);
void job_reader_close(struct job_reader *reader);

/* A visitor gives false when memory runs out. A process is as in stats/schema/process.h, without
 * its files. One with RANK_SHARED is no process, and holds what the ranks have in common. */
typedef bool process_visitor(void *context, const struct stats_entry *process, int64_t rank);
typedef bool row_visitor(void *context, const struct job_row *row);
typedef bool timeline_visitor(void *context, const struct job_timeline *timeline);

/* Each gives whether all is well, and else leaves the cause in `log`. The processes are read first,
 * and they and the rows only once. Rows come by layer, in the order of the ids. `module` is
 * MODULE_HEATMAP or one of DXT's. */
bool job_read_processes(struct job_reader *reader, process_visitor *visit, void *context);
bool job_read_rows(struct job_reader *reader, row_visitor *visit, void *context);
bool job_read_timelines(struct job_reader *reader, unsigned module, timeline_visitor *visit,
                        void *context);

/* Visits the files under the mounts of `holder` as rows of one rank. That is how a process has
 * those of each phase (stats/schema/phases.h). Their names are kept in `memory`. It may be called
 * at any time after the processes were read, and gives false when memory runs out. */
bool job_rows_under(const struct job_reader *reader, const struct stats_entry *holder, int64_t rank,
                    struct arena *memory, row_visitor *visit, void *context);

/* While the rows are read and afterwards, the Lustre layout that a rank saw of a file; with
 * RANK_NONE, any rank. NULL if there is none. */
const struct lustre_tail *job_reader_layout(const struct job_reader *reader, uint64_t id,
                                            int64_t rank);

#endif
