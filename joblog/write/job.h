/* Writes a job's log, in Darshan's format 3.41, from the snapshots of its processes.
 * A writer has one user at a time. */
#ifndef IOTREE_JOBLOG_WRITE_JOB_H
#define IOTREE_JOBLOG_WRITE_JOB_H

#include "base/buffer.h"
#include "config/job_labels.h"
#include "joblog/darshan/record.h"
#include "joblog/write/log_access.h"

/* What a log says of its job. The strings are borrowed for the call that takes them. */
struct job_facts {
    const char *command;  /* the arguments, joined by spaces */
    const char *program;  /* its base name, for the log's name */
    const char *job_id;   /* as the scheduler spells it; NULL outside one */
    const char *unprobed; /* why the command itself could not be probed; NULL if it could */
    int64_t uid;
    int64_t pid;
    uint64_t start_unix_ns;
    uint64_t end_unix_ns;

    /* All of these may be left out. */
    struct job_labels labels;
    uint64_t key;        /* the random number in the name, which a job's logs share */
    bool is_partial_job; /* other ranks' logs have the same key, which the metadata gives */
    uint32_t epoch;      /* its number, in an epoch's log */
    const char *epoch_name;
    uint64_t job_start_unix_ns; /* in an epoch's log, which is filed under the job's date */
    const char *hints;          /* those that the log was written with */
    const char *exact_name;     /* of the log, in place of Darshan's naming */
    bool by_date;               /* it goes into YEAR/MONTH/DAY, made if need be */
    struct log_group group;     /* may read it */
};

struct job_writer;

/* NULL when memory runs out. Times in records count from `start_unix_ns`. */
struct job_writer *job_writer_create(uint64_t start_unix_ns);
void job_writer_destroy(struct job_writer *writer);

/* Takes in one process, an entry as stats/schema/process.h shows it, which may then be freed. The
 * log has at least `ranks` ranks. A row with _SHARED_RANKS set (stats/schema/ranks.h) makes a
 * shared record whatever the rank, and a row of zeros makes none. What belongs to the job as a
 * whole goes in under RANK_SHARED, as a process without a `process` child. */
ucs_status_t job_writer_add_rank(struct job_writer *writer, const struct stats_entry *process,
                                 int64_t rank, int64_t ranks);

/* Takes a record of another log as it is, but for its times, which count from `start_unix_ns`.
 * `name` may be NULL. */
void job_writer_add_record(struct job_writer *writer, struct record *record, const char *name,
                           uint64_t start_unix_ns);

/* Writes the log to a new file, which the caller renames or, after an error, removes. Gives 0 or an
 * error number. */
int job_writer_save(struct job_writer *writer, const struct job_facts *facts, const char *path);

/* For a log that several writers make together, in place of job_writer_save. A log is its head, its
 * parts in order, and the trailer's footer. Each part is the writers' pieces back to back. The part
 * of module id 0, which no module has, is the names. */
enum { JOB_PART_NAMES = 0, JOB_PART_TRAILER = MODULE_IDS, JOB_PARTS };

/* All the writers must be given the same end. The pieces belong to the writer. False if memory ran
 * out at any time. */
bool job_writer_finish(struct job_writer *writer, uint64_t end_unix_ns,
                       const struct buffer *pieces[JOB_PARTS]);

/* `sizes` are those of the whole parts. */
bool job_writer_head(struct job_writer *writer, const struct job_facts *facts,
                     const uint64_t sizes[JOB_PARTS], struct buffer *head);

#endif
