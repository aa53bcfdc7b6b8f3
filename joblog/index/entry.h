/* Stores what the analysis found in one log as rows of the index. It has one user at a time. */
#ifndef IOTREE_JOBLOG_INDEX_ENTRY_H
#define IOTREE_JOBLOG_INDEX_ENTRY_H

#include "joblog/analysis/analysis.h"
#include "joblog/index/index.h"

struct entry_writer {
    struct log_index *index;
    sqlite3_stmt *add_log;
    sqlite3_stmt *add_mount;
    struct id_table user_names; /* by uid */
    struct arena memory;
};

/* A failure is left in the index. */
void entry_writer_start(struct entry_writer *writer, struct log_index *index);
void entry_writer_free(struct entry_writer *writer);

/* Whether the figures could be a real job's. Those of a damaged log would spoil every sum. */
bool entry_is_plausible(const struct analysis *analysis);

/* Gives whether the log is new: another program may have stored this stamp meanwhile. */
bool entry_write(struct entry_writer *writer, const struct analysis *analysis, const char *path,
                 uint64_t stamp);

#endif
