/* Decodes one Darshan log. It holds the job and the names, while records and the trailer's trees
 * stream past as they are stored. A reader has one user at a time.
 *
 * The rest of this folder are its parts: the header and the job region, the inflater, and the
 * layouts of records in each version. Only `iotree parse` and the drop-in library want raw records.
 * All others get whole rows from joblog/read/job_reader.h. */
#ifndef IOTREE_JOBLOG_DARSHAN_READER_H
#define IOTREE_JOBLOG_DARSHAN_READER_H

#include "base/id_table.h"
#include "joblog/darshan/header.h"
#include "joblog/darshan/job_info.h"
#include "joblog/darshan/upgrade.h"

enum { LOG_PROBLEM_ROOM = 256 };

/* The first failure stays in `problem`, and every later read gives false, so a caller can check
 * once, after its loops. */
struct log_reader {
    struct log_header header;
    struct job_info job;
    uint64_t origin_unix_ns; /* the start as it is stored, from which the records' times count */
    struct extent job_extent;
    char problem[LOG_PROBLEM_ROOM]; /* the cause, to follow the file's name; "" if all is well */

    int fd;
    uint64_t file_size;
    struct arena memory;
    struct id_table names;
    struct buffer name_ids; /* each once, in the log's order */
    struct inflater *inflater;
    struct extent region; /* that is being read */
    struct upgrader upgrader;
};

/* The caller closes the reader whatever the result. */
bool log_open(struct log_reader *log, const char *path);
void log_close(struct log_reader *log);

/* The two halves of log_open, for those who may need no names. */
bool log_open_job(struct log_reader *log, const char *path);
bool log_read_names(struct log_reader *log);

/* Another reader of an open log's file, with its own place in it, and without the names. */
bool log_open_again(struct log_reader *again, const struct log_reader *log);

static inline bool log_failed(const struct log_reader *log)
{
    return log->problem[0] != '\0';
}

/* Sets `problem` unless it is set already. Gives false. */
bool log_fail(struct log_reader *log, const char *format, ...) PRINTF_LIKE(2, 3);

/* Reading may go on, from the start of a module or of the trailer, in a log that did open. */
static inline void log_forget_failure(struct log_reader *log)
{
    log->problem[0] = '\0';
}

/* A record's name as the log has it, or NULL. It lasts as long as the reader. */
const char *log_name(const struct log_reader *log, uint64_t id);

/* Whether the module with this id (below LOG_SLOTS) has data; dropped some; has records that we can
 * decode; has data that we can't decode. */
bool log_has_module(const struct log_reader *log, unsigned id);
bool log_module_is_partial(const struct log_reader *log, unsigned id);
bool log_can_decode_module(const struct log_reader *log, unsigned id);
bool log_module_is_skipped(const struct log_reader *log, unsigned id);

/* Goes to the first record of a module, leaving any other module or the trailer. One that can't be
 * decoded has no records. The second gives false at the module's end, or on failure. A record is in
 * the module's current version, and its tail lasts until the next call. */
void log_start_module(struct log_reader *log, unsigned id);
bool log_next_record(struct log_reader *log, struct record *record);

/* Fails the log if its file ends inside a module, even one that is passed over, such as a trace. */
bool log_has_all_modules(struct log_reader *log);

/* Goes to the first job tree of the trailer (joblog/darshan/trailer.h); false if there is no
 * trailer. The second frees what `tree` holds and reads the next into it; when it gives false,
 * `tree` is empty. */
bool log_start_trailer(struct log_reader *log);
bool log_next_tree(struct log_reader *log, struct stats_tree *tree);

#endif
