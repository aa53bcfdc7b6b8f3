#include "joblog/index/index.h"

#include "base/hash.h"
#include "base/human.h"
#include "base/listing.h"
#include "base/warn.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The id is "iotr". Raise the version when a table changes, or what the analysis puts into one. */
#define APPLICATION_ID "1768911986"
#define SCHEMA_VERSION "1"

enum { BUSY_STEP_MS = 20, QUIET_BUSY_STEPS = 100 };

#define LOAD_COLUMNS                                                                       \
    "io_rank_hours REAL NOT NULL, bytes_read INTEGER NOT NULL, bytes_written INTEGER NOT " \
    "NULL, metadata_calls INTEGER NOT NULL, finding TEXT"

/* clang-format off */
static const char schema[] =
    "DROP TABLE IF EXISTS tree;"
    "DROP TABLE IF EXISTS mounts;"
    "DROP TABLE IF EXISTS logs;"
    "DROP TABLE IF EXISTS epoch_logs;"
    "DROP TABLE IF EXISTS skipped;"
    "CREATE TABLE tree (folder TEXT NOT NULL, is_whole INTEGER NOT NULL);"
    "CREATE TABLE logs (id INTEGER PRIMARY KEY, stamp INTEGER NOT NULL UNIQUE,"
    " job_key INTEGER NOT NULL, job_id TEXT, uid INTEGER NOT NULL, user TEXT NOT NULL,"
    " job_name TEXT, account TEXT, partition TEXT, step TEXT, array_job TEXT, array_task TEXT,"
    " app TEXT, start_time INTEGER NOT NULL, run_time REAL NOT NULL, ranks INTEGER NOT NULL,"
    " io_time REAL NOT NULL, is_incomplete INTEGER NOT NULL, " LOAD_COLUMNS ", path TEXT NOT NULL);"
    "CREATE TABLE mounts (log INTEGER REFERENCES logs ON DELETE CASCADE, mount TEXT,"
    " filesystem TEXT, " LOAD_COLUMNS ", PRIMARY KEY (log, mount)) WITHOUT ROWID;"
    "CREATE TABLE epoch_logs (stamp INTEGER PRIMARY KEY);"
    "CREATE TABLE skipped (path TEXT PRIMARY KEY, problem TEXT NOT NULL) WITHOUT ROWID;"
    "PRAGMA application_id = " APPLICATION_ID ";"
    "PRAGMA user_version = " SCHEMA_VERSION ";";
/* clang-format on */

bool index_fail(struct log_index *index, const char *format, ...)
{
    va_list arguments;

    if (index_failed(index))
        return false;

    va_start(arguments, format);
    vsnprintf(index->problem, sizeof index->problem, format, arguments);
    va_end(arguments);
    return false;
}

static bool check(struct log_index *index, int result)
{
    if (result == SQLITE_OK)
        return true;
    if (result == SQLITE_CORRUPT)
        return index_fail(index, "the index %s is damaged; remove it, and it is made anew",
                          index->path);
    return index_fail(index, "the index %s: %s", index->path, sqlite3_errmsg(index->database));
}

bool index_execute(struct log_index *index, const char *sql)
{
    return !index_failed(index) &&
           check(index, sqlite3_exec(index->database, sql, NULL, NULL, NULL));
}

sqlite3_stmt *index_prepare(struct log_index *index, const char *sql)
{
    sqlite3_stmt *statement = NULL;

    if (!index_failed(index))
        check(index, sqlite3_prepare_v2(index->database, sql, -1, &statement, NULL));
    return statement;
}

bool index_step(struct log_index *index, sqlite3_stmt *statement)
{
    int result = index_failed(index) ? SQLITE_DONE : sqlite3_step(statement);

    if (result == SQLITE_ROW)
        return true;

    check(index, result == SQLITE_DONE ? SQLITE_OK : result);
    sqlite3_reset(statement);
    return false;
}

int64_t index_number(struct log_index *index, const char *sql)
{
    sqlite3_stmt *statement = index_prepare(index, sql);
    int64_t number = index_step(index, statement) ? sqlite3_column_int64(statement, 0) : 0;

    sqlite3_finalize(statement);
    return number;
}

/* As the XDG Base Directory Specification says, which also has relative paths ignored. */
int index_add_cache_path(struct buffer *path, const char *folder)
{
    const char *cache = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    const struct passwd *account = home && *home ? NULL : getpwuid(getuid());
    char real[PATH_MAX];

    if (cache && *cache == '/')
        buffer_add_text(path, cache);
    else
        BUFFER_JOIN(path, account ? account->pw_dir : home ? home : "", "/.cache");

    mkdir(buffer_text(path), S_IRWXU);
    if ((mkdir(BUFFER_JOIN(path, "/iotree"), S_IRWXU) != 0 && errno != EEXIST) ||
        access(buffer_text(path), W_OK | X_OK) != 0)
        return errno;

    buffer_format(path, "/jobs-%016" PRIx64 ".sqlite",
                  hash_text(0, realpath(folder, real) ? real : folder));
    return path->failed ? ENOMEM : 0;
}

/* The other program's work is ours too, so it is waited for however long it takes. */
static int wait_for_other(void *context, int steps)
{
    struct log_index *index = context;

    if (steps == QUIET_BUSY_STEPS && !index->has_waited) {
        WARN("waiting for another program that uses the index ", index->path);
        index->has_waited = true;
    }
    sqlite3_sleep(BUSY_STEP_MS);
    return true;
}

/* It holds what only some may read of the logs, so it starts as private as they do. SQLite would
 * take a name such as ":memory:" or "file:x" for no file's, so `real` gets the whole path. */
static bool make_file(struct log_index *index, char real[PATH_MAX])
{
    int fd = open(index->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    struct stat status;

    if (fd >= 0)
        close(fd);
    if ((fd < 0 && errno != EEXIST) || !realpath(index->path, real) || stat(real, &status) != 0)
        return index_fail(index, "can't make the index %s: %s", index->path, strerror(errno));
    return S_ISREG(status.st_mode) ||
           index_fail(index, "the index %s is not a regular file", index->path);
}

/* For an empty name, SQLite makes a temporary file. */
static bool open_database(struct log_index *index, bool is_kept)
{
    char real[PATH_MAX] = "";

    return (!is_kept || make_file(index, real)) &&
           check(index, sqlite3_open_v2(real, &index->database,
                                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL)) &&
           check(index, sqlite3_busy_handler(index->database, wait_for_other, index)) &&
           index_execute(index, "PRAGMA foreign_keys = ON");
}

/* Whether it is new, or of an earlier release. */
static bool needs_tables(struct log_index *index)
{
    if (index_number(index, "SELECT count(*) FROM sqlite_master") == 0)
        return true;
    if (index_number(index,
                     "SELECT application_id != " APPLICATION_ID " FROM pragma_application_id"))
        return index_fail(index, "%s is a database, but no index of logs", index->path);

    int64_t age =
        index_number(index, "SELECT " SCHEMA_VERSION " - user_version FROM pragma_user_version");

    if (age < 0)
        return index_fail(index, "the index %s is of a later release", index->path);
    return age > 0;
}

/* It looks again under the lock, since another program may have come first. */
static void make_tables(struct log_index *index)
{
    if (index_execute(index, "BEGIN IMMEDIATE") && needs_tables(index) &&
        index_execute(index, schema)) {
        sqlite3_stmt *insert = index_prepare(index, "INSERT INTO tree VALUES (?, 0)");

        sqlite3_bind_text(insert, 1, index->folder, -1, SQLITE_STATIC);
        index_step(index, insert);
        sqlite3_finalize(insert);
    }
    index_execute(index, "COMMIT");
}

static void check_folder(struct log_index *index)
{
    sqlite3_stmt *tree = index_prepare(index, "SELECT folder FROM tree");
    const char *folder = index_step(index, tree) ? index_text(tree, 0) : NULL;

    if (!folder || strcmp(folder, index->folder) != 0)
        index_fail(index, "the index %s is of %s, and not of %s", index->path,
                   folder ? folder : "no folder", index->folder);
    sqlite3_finalize(tree);
}

bool index_open(struct log_index *index, const char *path, const char *folder)
{
    *index = (struct log_index){.path = path ? path : "of this run"};
    if (!realpath(folder, index->folder))
        return index_fail(index, "%s: %s", folder, strerror(errno));
    if (!path_is_folder(folder))
        return index_fail(index, "%s: is not a folder", folder);

    if (open_database(index, path != NULL) && needs_tables(index))
        make_tables(index);
    check_folder(index);
    return !index_failed(index);
}

void index_close(struct log_index *index)
{
    sqlite3_close(index->database);
    index->database = NULL;
}

bool index_is_whole(struct log_index *index)
{
    return index_number(index, "SELECT is_whole FROM tree") != 0;
}

bool index_list_skipped(struct log_index *index, skip_visitor *visit, void *context)
{
    sqlite3_stmt *skipped = index_prepare(index, "SELECT path, problem FROM skipped ORDER BY path");

    while (index_step(index, skipped))
        visit(context, index_text(skipped, 0), index_text(skipped, 1));
    sqlite3_finalize(skipped);
    return !index_failed(index);
}
