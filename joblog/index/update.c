/* Makes an index mirror its tree.
 *
 * A log is known by its stamp: a hash of its path, its size, and when it and its late logs were
 * last changed. The walk lists the logs with new stamps, and leaves over the stamps whose rows must
 * go. Then a thread for each core analyses the new logs, and they take turns at the database. Rows
 * are committed every second, so a kill costs no more work than that. A bad log gets no stamp, and
 * is thus tried again each time. */
#include "base/clock.h"
#include "base/hash.h"
#include "joblog/index/entry.h"
#include "joblog/read/walk.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <sys/stat.h>

enum { MOST_THREADS = 64, SHOW_EVERY_NS = 200000000, COMMIT_EVERY_NS = 1000000000 };

/* An analysis takes up to about 20 times its log's size. A larger log than this is read alone. */
enum { MOST_OPEN_BYTES = 8 << 20 };

enum statement {
    ADD_WANTED,
    GET_WANTED,
    ADD_SKIPPED,
    ADD_EPOCH,
    REMOVE_LOG,
    REMOVE_EPOCH,
    STATEMENTS
};

/* The temporary tables keep long lists out of memory, and need no lock on the index. */
static const char temporary_tables[] =
    "CREATE TEMP TABLE wanted (path TEXT, stamp INTEGER, size INTEGER);"
    "CREATE TEMP TABLE skipping (path TEXT, problem TEXT)";

static const char *const statement_texts[STATEMENTS] = {
    [ADD_WANTED] = "INSERT INTO wanted VALUES (?, ?, ?)",
    [GET_WANTED] = "SELECT path, stamp, size FROM wanted WHERE rowid = ?",
    [ADD_SKIPPED] = "INSERT INTO skipping VALUES (?, ?)",
    [ADD_EPOCH] = "INSERT OR IGNORE INTO epoch_logs VALUES (?)",
    [REMOVE_LOG] = "DELETE FROM logs WHERE stamp = ?",
    [REMOVE_EPOCH] = "DELETE FROM epoch_logs WHERE stamp = ?",
};

/* Once the threads run, `lock` guards all of it, and the index. */
struct update {
    struct log_index *index;
    sqlite3_stmt *statements[STATEMENTS];
    struct entry_writer writer;
    struct id_table unseen; /* the index's stamps that the walk hasn't come upon */

    struct index_progress *progress;
    void (*show)(const struct index_progress *progress);
    uint64_t shown_ns;
    uint64_t committed_ns;

    pthread_mutex_t lock;
    pthread_cond_t log_closed;
    uint64_t open_bytes;
    uint64_t taken; /* of the wanted logs */
};

struct wanted_log {
    char path[PATH_MAX];
    uint64_t stamp;
    uint64_t size;
};

static const char *below_top(const struct update *update, const char *path)
{
    path += strlen(update->index->folder);
    return path + (*path == '/');
}

static void run_on_stamp(struct update *update, enum statement which, uint64_t stamp)
{
    sqlite3_bind_int64(update->statements[which], 1, (int64_t)stamp);
    index_step(update->index, update->statements[which]);
}

static void skip(void *context, const char *path, const char *problem)
{
    struct update *update = context;
    sqlite3_stmt *add = update->statements[ADD_SKIPPED];

    sqlite3_bind_text(add, 1, below_top(update, path), -1, SQLITE_STATIC);
    sqlite3_bind_text(add, 2, problem, -1, SQLITE_STATIC);
    index_step(update->index, add);
}

static void show_in_time(struct update *update, uint64_t now_ns)
{
    if (now_ns - update->shown_ns >= SHOW_EVERY_NS) {
        update->shown_ns = now_ns;
        update->show(update->progress);
    }
}

/* The walk */

static void read_stamps(struct update *update)
{
    sqlite3_stmt *stamps = index_prepare(
        update->index, "SELECT stamp FROM logs UNION ALL SELECT stamp FROM epoch_logs");

    while (index_step(update->index, stamps)) {
        union id_value *known =
            id_table_place(&update->unseen, (uint64_t)sqlite3_column_int64(stamps, 0));

        if (known)
            known->number = true;
        else
            index_fail(update->index, "no memory for the list of logs");
    }
    sqlite3_finalize(stamps);
}

static uint64_t stamp_with(uint64_t stamp, const struct stat *status)
{
    const int64_t facts[] = {status->st_size, status->st_mtim.tv_sec, status->st_mtim.tv_nsec};

    return hash_bytes(stamp, (const char *)facts, sizeof facts);
}

static bool consider(void *context, const struct found_log *log)
{
    struct update *update = context;
    sqlite3_stmt *add = update->statements[ADD_WANTED];
    uint64_t stamp = hash_text(hash_text(0, IOTREE_VERSION), below_top(update, log->path));
    struct stat status;

    if (log->late_name && fstatat(log->folder, log->late_name, &status, 0) == 0)
        stamp = stamp_with(stamp, &status);
    if (fstatat(log->folder, log->name, &status, 0) != 0) {
        skip(update, log->path, strerror(errno));
        return true;
    }

    stamp = stamp_with(stamp, &status);
    if (id_table_get(&update->unseen, stamp).number) {
        id_table_remove(&update->unseen, stamp);
    } else if (strlen(log->path) >= PATH_MAX) {
        skip(update, log->path, strerror(ENAMETOOLONG));
    } else {
        sqlite3_bind_text(add, 1, log->path, -1, SQLITE_STATIC);
        sqlite3_bind_int64(add, 2, (int64_t)stamp);
        sqlite3_bind_int64(add, 3, status.st_size);
        index_step(update->index, add);
        update->progress->wanted++;
    }

    update->progress->found++;
    show_in_time(update, clock_steady_ns());
    return !index_failed(update->index);
}

static void find_changes(struct update *update)
{
    struct log_index *index = update->index;
    const struct log_walk walk = {consider, skip, update, .is_in_order = false};

    read_stamps(update);

    int error = index_execute(index, "BEGIN") ? logs_walk(index->folder, &walk) : 0;

    if (error)
        index_fail(index, "%s: %s", index->folder, strerror(error));
    index_execute(index, "COMMIT");
}

static void remove_unseen(struct update *update)
{
    union id_value value;
    uint64_t stamp;

    for (size_t at = 0; id_table_next(&update->unseen, &at, &stamp, &value);) {
        run_on_stamp(update, REMOVE_LOG, stamp);
        update->progress->removed += (uint64_t)sqlite3_changes(update->index->database);
        run_on_stamp(update, REMOVE_EPOCH, stamp);
    }
    id_table_free(&update->unseen);
}

/* The threads. Each function is called with the lock. */

/* False when none is left. The statement is not left open: a commit would then keep its lock for
 * reading, and with that SQLite refuses to wait for another writer. */
static bool take_next(struct update *update, struct wanted_log *log)
{
    sqlite3_stmt *next = update->statements[GET_WANTED];

    sqlite3_bind_int64(next, 1, (int64_t)update->taken + 1);
    if (!index_step(update->index, next))
        return false;

    update->taken++;
    snprintf(log->path, sizeof log->path, "%s", index_text(next, 0));
    log->stamp = (uint64_t)sqlite3_column_int64(next, 1);
    log->size = (uint64_t)sqlite3_column_int64(next, 2);
    sqlite3_reset(next);

    while (update->open_bytes > 0 && update->open_bytes + log->size > MOST_OPEN_BYTES)
        pthread_cond_wait(&update->log_closed, &update->lock);
    update->open_bytes += log->size;
    return true;
}

/* An epoch's counts are in its job's log too. */
static void store(struct update *update, const struct wanted_log *log,
                  const struct analysis *analysis)
{
    const struct log_reader *reader = &analysis->reader.log;
    uint64_t now_ns = clock_steady_ns();

    if (log_failed(reader))
        skip(update, log->path, reader->problem);
    else if (job_info_value(&reader->job, JOB_KEY_EPOCH))
        run_on_stamp(update, ADD_EPOCH, log->stamp);
    else if (!entry_is_plausible(analysis))
        skip(update, log->path, "its totals are too large to be real: the file is damaged");
    else
        update->progress->added +=
            entry_write(&update->writer, analysis, below_top(update, log->path), log->stamp);

    update->progress->tried++;
    show_in_time(update, now_ns);
    if (now_ns - update->committed_ns >= COMMIT_EVERY_NS) {
        index_execute(update->index, "COMMIT; BEGIN IMMEDIATE");
        update->committed_ns = clock_steady_ns();
    }
}

static void *read_logs(void *context)
{
    struct update *update = context;
    struct analysis analysis;
    struct wanted_log log;

    pthread_mutex_lock(&update->lock);
    while (take_next(update, &log)) {
        pthread_mutex_unlock(&update->lock);
        analysis_open(&analysis, log.path, NULL);

        pthread_mutex_lock(&update->lock);
        store(update, &log, &analysis);
        pthread_mutex_unlock(&update->lock);
        analysis_close(&analysis);

        pthread_mutex_lock(&update->lock);
        update->open_bytes -= log.size;
        pthread_cond_broadcast(&update->log_closed);
    }
    pthread_mutex_unlock(&update->lock);
    return NULL;
}

/* This thread is one of them, so the work is done even if no other can be started. */
static void read_on_all_cores(struct update *update)
{
    pthread_t threads[MOST_THREADS];
    cpu_set_t cores;
    uint64_t count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint64_t)CPU_COUNT(&cores)
                                                                     : MOST_THREADS;
    size_t started = 0;

    count = MIN(count, MIN(update->progress->wanted, MOST_THREADS));
    while (started + 1 < count && pthread_create(&threads[started], NULL, read_logs, update) == 0)
        started++;

    read_logs(update);
    while (started > 0)
        pthread_join(threads[--started], NULL);
}

/* It differs from the last time if another program has committed since. */
static int64_t version_of_others(struct log_index *index)
{
    return index_number(index, "PRAGMA data_version");
}

/* A log that changed between our walk and another program's has a row for each of its stamps. If
 * the one that stays is out of date, the next update replaces it. */
static void remove_doubles(struct log_index *index)
{
    index_execute(index,
                  "DELETE FROM logs WHERE id NOT IN (SELECT max(id) FROM logs GROUP BY path)");
}

bool index_update(struct log_index *index, struct index_progress *progress,
                  void (*show)(const struct index_progress *progress))
{
    struct update update = {
        .index = index,
        .progress = progress,
        .show = show,
        .shown_ns = clock_steady_ns(),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .log_closed = PTHREAD_COND_INITIALIZER,
    };
    int64_t version = version_of_others(index);

    index_execute(index, temporary_tables);
    entry_writer_start(&update.writer, index);
    for (enum statement which = 0; which < STATEMENTS; which++)
        update.statements[which] = index_prepare(index, statement_texts[which]);
    find_changes(&update);

    index_execute(index, "BEGIN IMMEDIATE; UPDATE tree SET is_whole = 0");
    update.committed_ns = clock_steady_ns();
    remove_unseen(&update);
    read_on_all_cores(&update);
    if (version_of_others(index) != version)
        remove_doubles(index);

    for (enum statement which = 0; which < STATEMENTS; which++)
        sqlite3_finalize(update.statements[which]);
    entry_writer_free(&update.writer);
    return index_execute(index, "DELETE FROM skipped;"
                                "INSERT OR IGNORE INTO skipped SELECT * FROM skipping;"
                                "UPDATE tree SET is_whole = 1;"
                                "COMMIT;"
                                "DROP TABLE wanted;"
                                "DROP TABLE skipping");
}
