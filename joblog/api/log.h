/* The handle behind <iotree/reader.h>, which is the one reader and the one analysis in public
 * types.
 *
 * A job reader gives its rows only once, so each call that needs them makes a *pass* with a reader
 * of its own. log.c has the handle, its passes and its failures. rows.c and traces.c turn what a
 * pass streams into the public structures, and documents.c prints the analysis. */
#ifndef IOTREE_JOBLOG_API_LOG_H
#define IOTREE_JOBLOG_API_LOG_H

#include "joblog/analysis/analysis.h"

#include <iotree/reader.h>
#include <sys/stat.h>

/* The arrays of an iotree_table_t. */
struct table_parts {
    struct buffer ranks;
    struct buffer values;
    struct buffer is_missing;
    struct buffer texts;
};

enum { LISTS = 5 };

/* Each result is made at its first call, and kept. */
struct iotree_log {
    struct buffer given_path;
    struct buffer files; /* absolute paths, as strings: the log's, and then the late logs' */
    struct stat identity;
    bool is_open;
    struct buffer error;
    struct buffer warnings;
    struct arena memory;

    struct job_reader *unread; /* that opened the log, until a pass takes it */

    iotree_layer_t layers[MODULE_IDS];
    struct table_parts table_parts[MODULE_IDS];
    iotree_table_t tables[MODULE_IDS];
    size_t table_count;

    struct buffer traces;
    bool has_traces;

    struct analysis *analysis;
    struct buffer summary;
    struct buffer lists[LISTS];
};

/* What every call on a log starts with. It fails if the log didn't open, or if the call's other
 * arguments are not there. */
iotree_status_t log_admit(iotree_log_t *log, bool has_arguments);

/* Words the log's error, and gives `status`. */
iotree_status_t log_refuse(iotree_log_t *log, iotree_status_t status, const char *cause);
iotree_status_t log_out_of_memory(iotree_log_t *log);

/* Whether a reader has had no failure, and has the very file that was opened. */
iotree_status_t log_judge(iotree_log_t *log, const struct job_reader *reader);

/* Calls `read` with a reader that has given nothing yet. `read` leaves any failure in the reader.
 */
typedef void pass_function(struct job_reader *reader, void *context);

iotree_status_t log_pass(iotree_log_t *log, pass_function *read, void *context);

/* Frees the tables' arrays. */
void log_forget_tables(iotree_log_t *log);

#endif
