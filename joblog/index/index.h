/* The index of a tree of logs: an SQLite database with a row for each log, so that a question over
 * years of jobs reads none of them. docs/jobs.md has its tables.
 *
 * index.c opens it. update.c makes it mirror the tree, and has entry.c store what the analysis
 * finds in each new log. question.h groups and ranks the rows. An index has one user at a time, but
 * any number of programs may have it open, and a kill at any moment leaves it sound. */
#ifndef IOTREE_JOBLOG_INDEX_INDEX_H
#define IOTREE_JOBLOG_INDEX_INDEX_H

#include "base/buffer.h"

#include <limits.h>
#include <sqlite3.h>

/* The first failure stays in `problem`, and every later call does nothing, so a caller can check
 * once. */
struct log_index {
    sqlite3 *database;
    const char *path;
    char folder[PATH_MAX];      /* the top of the tree, without links */
    char problem[3 * PATH_MAX]; /* "" if all is well */
    bool has_waited;
};

/* Adds the path of a tree's index in the user's cache, and makes the folders that lead to it. Gives
 * 0 or an error number. */
int index_add_cache_path(struct buffer *path, const char *folder);

/* Makes the file if need be. One that is no index of this tree is refused, and left as it is.
 * `path` is borrowed; with NULL the index lasts until it is closed. The caller closes it whatever
 * the result. */
bool index_open(struct log_index *index, const char *path, const char *folder);
void index_close(struct log_index *index);

struct index_progress {
    uint64_t found;   /* logs in the tree, so far */
    uint64_t wanted;  /* those that the index lacks */
    uint64_t tried;   /* of the wanted */
    uint64_t added;   /* of the tried; the others are bad, or of epochs */
    uint64_t removed; /* from the index, since their files are gone or have changed */
};

/* Reads the new logs on all cores. `show` is called a few times a second, by any thread but by one
 * at a time. */
bool index_update(struct log_index *index, struct index_progress *progress,
                  void (*show)(const struct index_progress *progress));

/* Whether the latest update came to its end. */
bool index_is_whole(struct log_index *index);

/* Visits what that update had to skip, by path. The paths start below the top folder. */
typedef void skip_visitor(void *context, const char *path, const char *problem);
bool index_list_skipped(struct log_index *index, skip_visitor *visit, void *context);

/* The rest is for this folder's files. */

/* Sets `problem` unless it is set already. Gives false. */
bool index_fail(struct log_index *index, const char *format, ...) PRINTF_LIKE(2, 3);

static inline bool index_failed(const struct log_index *index)
{
    return index->problem[0] != '\0';
}

/* Runs statements that give no rows. */
bool index_execute(struct log_index *index, const char *sql);

/* NULL on failure, which SQLite's own functions accept. The caller finalizes it. */
sqlite3_stmt *index_prepare(struct log_index *index, const char *sql);

/* Gives whether the statement has another row, and else makes it ready to run again. */
bool index_step(struct log_index *index, sqlite3_stmt *statement);

/* Runs a statement that gives one number. 0 if it gives no row. */
int64_t index_number(struct log_index *index, const char *sql);

static inline const char *index_text(sqlite3_stmt *statement, int column)
{
    return (const char *)sqlite3_column_text(statement, column);
}

#endif
