/* Writes a job's log, in Darshan's format 3.41, from the snapshots of its processes.
 * A writer has one user at a time. */
#ifndef IOTREE_JOBLOG_JOB_H
#define IOTREE_JOBLOG_JOB_H

#include "stats/tree.h"

/* What a log says of its job. The strings are borrowed for the call that takes them. */
struct job_facts {
    const char *command; /* the arguments, joined by spaces */
    const char *program; /* its base name, for the log's name */
    const char *user;
    const char *job_id;   /* as the scheduler spells it; NULL outside one */
    const char *unprobed; /* why the command itself could not be probed; NULL if it could */
    int64_t uid;
    int64_t pid;
    uint64_t start_unix_ns;
    uint64_t end_unix_ns;
};

struct job_writer;

/* NULL when memory runs out. Times in records count from `start_unix_ns`. */
struct job_writer *job_writer_create(uint64_t start_unix_ns);
void job_writer_destroy(struct job_writer *writer);

/* Takes in one process, a tree as schema/process.h shows it, which the caller may then free. It
 * gets the next rank if it has a file under a mount. */
ucs_status_t job_writer_add_process(struct job_writer *writer, const struct stats_tree *process);

/* Writes the log into `directory` under Darshan's naming: first under a temporary name, which is
 * renamed once the log is whole and on disk. Gives 0 and its path, or an error number. */
int job_writer_save(struct job_writer *writer, const struct job_facts *facts, const char *directory,
                    char *path, size_t path_room);

#endif
