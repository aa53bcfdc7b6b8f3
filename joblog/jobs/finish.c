#include "joblog/jobs/finish.h"

#include "base/human.h"
#include "base/listing.h"
#include "base/warn.h"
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

/* Replaces the result's problem by these texts, and gives false. */
#define FAIL(result, ...) \
    ((result)->problem.size = 0, BUFFER_JOIN(&(result)->problem, __VA_ARGS__), false)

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
    struct job_facts *facts = &work->facts;

    *facts = (struct job_facts){
        .command = manifest->texts[MANIFEST_COMMAND],
        .program = manifest->texts[MANIFEST_PROGRAM],
        .job_id = text_or_null(manifest, MANIFEST_JOB_ID),
        .unprobed = text_or_null(manifest, MANIFEST_UNPROBED),
        .uid = manifest->head.uid,
        .pid = manifest->head.life.pid ? manifest->head.life.pid : manifest->head.owner,
        .start_unix_ns = UINT64_MAX,
        .exact_name = manifest->texts[MANIFEST_LOG_NAME],
        .by_date = manifest->head.by_date,
        .group = log_group_find(manifest->texts[MANIFEST_LOG_GROUP]),
    };

    for (int label = 0; label < JOB_LABELS; label++)
        job_labels_set(&facts->labels, label, manifest->texts[MANIFEST_LABELS + label]);
    job_facts_name_user(facts);

    for (size_t i = 0; i < work->count; i++) {
        const struct process_life *life = &work->folders[i].manifest.head.life;

        facts->start_unix_ns = MIN(facts->start_unix_ns, life->start_unix_ns);
        facts->end_unix_ns = MAX(facts->end_unix_ns, life->end_unix_ns);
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

    work->facts.end_unix_ns = MAX(work->facts.end_unix_ns, work->census.last_seen_unix_ns);
    return outputs_plan(work);
}

/* Inside a launcher, the folders of the other ranks have theirs. */
static void report_ranks_without_ucx(const struct finishing *work)
{
    for (const struct parallel_job *job = work->census.jobs; job; job = job->next)
        if (job->ucx_ranks > 0 && job->ucx_ranks < job->roster.size &&
            !work->folders[0].manifest.head.is_launched)
            WARN("UCX sent counters for only ", human_count((uint64_t)job->ucx_ranks).text, " of ",
                 human_count((uint64_t)job->roster.size).text,
                 " ranks: the others were killed, or ran on other hosts");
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
    if (!error)
        report_ranks_without_ucx(work);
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
