#include "joblog/jobs/finish.h"

#include "base/listing.h"
#include "joblog/jobs/facts.h"
#include "joblog/jobs/outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

static void close_folder(struct job_folder *folder)
{
    manifest_free(&folder->manifest);
    spool_list_close(&folder->spools);
    listing_close(folder->lock);
}

/* Gives 0 or an error number: ENOENT if the job is finished. */
static int open_folder(struct job_folder *folder, const char *path)
{
    *folder = (struct job_folder){
        .path = path, .lock = listing_open(AT_FDCWD, path), .spools.folder = -1};

    int error = folder->lock < 0 ? -folder->lock : 0;
    if (error)
        return error;

    flock(folder->lock, LOCK_EX);
    if (access(path, F_OK) != 0 ||
        plan_resume(&(struct plan){.path = path, .folder = folder->lock}))
        return ENOENT;

    error = manifest_read(&folder->manifest, path);
    if (error)
        return error == ENOENT ? EBADMSG : error;
    return spool_list_open(&folder->spools, path);
}

static bool fail(struct finish_result *result, const char *const *pieces)
{
    result->problem.size = 0;
    for (; *pieces; pieces++)
        buffer_add_text(&result->problem, *pieces);
    return false;
}

#define FAIL(result, ...) fail(result, (const char *const[]){__VA_ARGS__, NULL})

static bool open_folders(struct finishing *work, const struct buffer *paths)
{
    EACH_STRING (path, paths) {
        int error = open_folder(&work->folders[work->count], path);

        if (error)
            close_folder(&work->folders[work->count]);
        else
            work->count++;

        if (error && error != ENOENT)
            return FAIL(work->result, "can't read the job in ", path, ": ",
                        manifest_error_text(error), "; it is kept for `iotree recover`");
    }
    return true;
}

static const char *text_or_null(const struct manifest *manifest, enum manifest_text text)
{
    return *manifest->texts[text] ? manifest->texts[text] : NULL;
}

static void take_facts(struct finishing *work)
{
    const struct manifest *manifest = &work->folders[0].manifest;
    const char *user = text_or_null(manifest, MANIFEST_USER);
    struct job_facts *facts = &work->facts;

    *facts = (struct job_facts){
        .command = manifest->texts[MANIFEST_COMMAND],
        .program = manifest->texts[MANIFEST_PROGRAM],
        .user = user ? user : job_account_name(),
        .job_id = text_or_null(manifest, MANIFEST_JOB_ID),
        .unprobed = text_or_null(manifest, MANIFEST_UNPROBED),
        .uid = manifest->head.uid,
        .pid = manifest->head.life.pid ? manifest->head.life.pid : manifest->head.owner,
        .start_unix_ns = UINT64_MAX,
        .exact_name = manifest->texts[MANIFEST_LOG_NAME],
        .by_date = manifest->head.by_date,
    };

    for (size_t i = 0; i < work->count; i++) {
        const struct process_life *life = &work->folders[i].manifest.head.life;

        if (life->start_unix_ns < facts->start_unix_ns)
            facts->start_unix_ns = life->start_unix_ns;
        if (life->end_unix_ns > facts->end_unix_ns)
            facts->end_unix_ns = life->end_unix_ns;
    }

    if (!work->log_dir)
        work->log_dir = manifest->texts[MANIFEST_LOG_DIR];
    else
        facts->exact_name = path_base(facts->exact_name);
}

/* Gives 0 or an error number. */
static int plan_logs(struct finishing *work)
{
    work->others = (struct others){.writer = job_writer_create(work->facts.start_unix_ns),
                                   .epochal = &work->epochal};
    if (!work->others.writer)
        return ENOMEM;

    for (size_t i = 0; i < work->count; i++)
        if (!census_take(&work->census, &work->folders[i], &work->others))
            return ENOMEM;

    if (work->census.last_seen_unix_ns > work->facts.end_unix_ns)
        work->facts.end_unix_ns = work->census.last_seen_unix_ns;
    return outputs_plan(work);
}

static bool finish_folders(struct finishing *work)
{
    const struct job_folder *first = &work->folders[0];
    struct finish_result *result = work->result;
    size_t earlier_logs = result->logs.size;

    work->plan = (struct plan){.path = first->path, .folder = first->lock};
    result->is_follower = first->manifest.head.rank > 0;
    take_facts(work);

    int error = plan_logs(work);

    for (size_t i = 0; !error && i < work->count; i++)
        spool_list_report_lost(&work->folders[i].spools);
    for (size_t i = 1; i < work->count; i++)
        plan_add_removal(&work->plan, REMOVE_JOB_FOLDER, work->folders[i].path);
    error = plan_end(&work->plan, error);

    job_writer_destroy(work->others.writer);
    roster_free(&work->epochal);
    census_free(&work->census);
    if (!error)
        return true;

    result->logs.size = earlier_logs;
    return FAIL(result, "can't write the log in ", work->log_dir, ": ", strerror(error),
                "; for `iotree recover`, the job's counters are kept in ", first->path);
}

bool job_finish(const struct buffer *folders, const char *log_dir, struct finish_result *result)
{
    struct finishing work = {.log_dir = log_dir, .result = result};
    size_t room = 1;

    EACH_STRING (path, folders)
        room++;

    work.folders = folders->failed ? NULL : calloc(room, sizeof *work.folders);
    if (!work.folders)
        return FAIL(result, "no memory to write the log");

    bool is_finished = open_folders(&work, folders) && (work.count == 0 || finish_folders(&work));

    for (size_t i = 0; i < work.count; i++)
        close_folder(&work.folders[i]);
    free(work.folders);
    return is_finished;
}

void finish_result_free(struct finish_result *result)
{
    buffer_free(&result->logs);
    buffer_free(&result->problem);
}
