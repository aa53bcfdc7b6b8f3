/* A job's ranks, held in memory until they are written as one log. */
#ifndef IOTREE_JOBLOG_JOBS_ROSTER_H
#define IOTREE_JOBLOG_JOBS_ROSTER_H

#include "base/id_table.h"
#include "joblog/darshan/record.h"
#include "joblog/jobs/epochs.h"
#include "joblog/jobs/process.h"

struct member {
    struct process_trees trees;
    int64_t rank;
    uint32_t team; /* as in joblog/jobs/sharing.h */
    uint32_t arrival;
};

/* All zeros is an empty one. */
struct roster {
    int64_t size; /* the log has at least this many ranks */
    int64_t ranks_present;
    bool keeps_own_rows; /* no file becomes shared */

    struct buffer records; /* those that no tree can hold */

    struct member **members;
    size_t count;
    struct buffer list;
    struct id_table by_rank;
    struct id_table by_epoch; /* the members' parts in each, once one has been described */
    bool lacks_epochs;        /* memory ran out for those */
    struct arena memory;
};

void roster_free(struct roster *roster);

/* The member of a rank, made with empty trees if need be. RANK_SHARED has one for each team, and
 * RANK_NONE gives a new one each time. NULL without memory. */
struct member *roster_member(struct roster *roster, int64_t rank, uint32_t team);

/* Adds a process to its rank, and leaves its trees empty or unchanged. False without memory. */
bool roster_add(struct roster *roster, int64_t rank, struct process_trees *process);

/* Keeps a copy of another log's record, to be written as it is. `name` may be NULL. */
bool roster_add_record(struct roster *roster, const struct record *record, const char *name,
                       uint64_t start_unix_ns);

uint32_t roster_epoch_count(const struct roster *roster);

/* Changes a job's facts into those of an epoch. Its name lasts as long as the roster, which
 * takes no more members. */
void roster_describe_epoch(struct roster *roster, uint32_t epoch, struct job_facts *facts);

/* Gives the writer all the members, or their parts in an epoch unless that is 0, with shared files
 * reduced. Each can be written once. False without memory. */
bool roster_write(struct roster *roster, uint32_t epoch, struct job_writer *writer);

#endif
