#include "joblog/jobs/plan.h"

#include "joblog/jobs/folder.h"
#include "joblog/jobs/manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define COMMITTED_NAME PLAN_NAME ".committed"

/* A step is a string: its kind, and a path. That of a log is where it belongs. */
enum { STEP_LOG = 'l' };

static void add_step(struct plan *plan, char kind, const char *path)
{
    struct buffer step = {0};

    buffer_add_char(&step, kind);
    strings_add(&step, path);
    buffer_add(&plan->steps, step.bytes, step.size);
    plan->steps.failed |= step.failed;
    plan->is_unwritten |= listing_append(plan->folder, PLAN_NAME, &step) != 0;
    buffer_free(&step);
}

void plan_add_removal(struct plan *plan, enum removal kind, const char *path)
{
    add_step(plan, (char)kind, path);
}

static const char *folder_of(struct buffer *out, const char *path)
{
    out->size = 0;
    buffer_add(out, path, (size_t)(path_base(path) - path));
    return buffer_text(out);
}

static const char *hidden_name(struct buffer *out, const struct plan *plan, const char *path,
                               unsigned number)
{
    folder_of(out, path);
    BUFFER_JOIN(out, ".", path_base(plan->path), ".");
    buffer_add_unsigned(out, number);
    return BUFFER_JOIN(out, ".darshan_partial");
}

int plan_add_log(struct plan *plan, struct job_writer *writer, const struct job_facts *facts,
                 const char *path)
{
    struct buffer hidden = {0};

    add_step(plan, STEP_LOG, path);

    /* An earlier attempt that had no room for its notes may have left a file of this name. */
    unlink(hidden_name(&hidden, plan, path, plan->logs++));

    int error = job_writer_save(writer, facts, buffer_text(&hidden));

    buffer_free(&hidden);
    return error;
}

static void undo(struct plan *plan)
{
    struct buffer hidden = {0};
    unsigned number = 0;

    renameat(plan->folder, COMMITTED_NAME, plan->folder, PLAN_NAME);
    EACH_STRING (step, &plan->steps)
        if (step[0] == STEP_LOG)
            unlink(hidden_name(&hidden, plan, step + 1, number++));

    unlinkat(plan->folder, PLAN_NAME, 0);
    buffer_free(&hidden);
}

static void sync_folder(const char *path)
{
    int folder = listing_open(AT_FDCWD, path);

    if (folder >= 0)
        fsync(folder);
    listing_close(folder);
}

/* One that is not under its hidden name may have been moved before. */
static int move_logs(struct plan *plan)
{
    struct buffer name = {0};
    struct buffer unsynced = {0};
    unsigned number = 0;
    int error = 0;

    EACH_STRING (step, &plan->steps) {
        if (step[0] != STEP_LOG || error)
            continue;

        if (rename(hidden_name(&name, plan, step + 1, number++), step + 1) != 0 &&
            (errno != ENOENT || access(step + 1, F_OK) != 0))
            error = errno;
        if (strcmp(folder_of(&name, step + 1), buffer_text(&unsynced)) != 0) {
            sync_folder(buffer_text(&unsynced));
            folder_of(&unsynced, step + 1);
        }
    }

    sync_folder(buffer_text(&unsynced));
    buffer_free(&unsynced);
    buffer_free(&name);
    return error;
}

static void remove_job_folder(const char *path)
{
    manifest_mark_finished(path);
    job_folder_remove(path);
}

static int complete(struct plan *plan)
{
    int error = move_logs(plan);

    if (error)
        return error;

    EACH_STRING (step, &plan->steps) {
        if (step[0] == REMOVE_FILE)
            unlink(step + 1);
        else if (step[0] == REMOVE_EMPTY_FOLDER)
            rmdir(step + 1);
        else if (step[0] == REMOVE_JOB_FOLDER)
            remove_job_folder(step + 1);
    }
    remove_job_folder(plan->path);
    return 0;
}

static int commit(const struct plan *plan)
{
    if (plan->steps.failed)
        return ENOMEM;

    if (!plan->is_unwritten)
        renameat(plan->folder, PLAN_NAME, plan->folder, COMMITTED_NAME);
    return 0;
}

int plan_end(struct plan *plan, int error)
{
    if (!error)
        error = commit(plan);
    if (!error)
        error = complete(plan);
    if (error)
        undo(plan);

    buffer_free(&plan->steps);
    plan->steps = (struct buffer){0};
    return error;
}

bool plan_is_committed(int folder)
{
    return faccessat(folder, COMMITTED_NAME, F_OK, 0) == 0;
}

bool plan_resume(struct plan *plan)
{
    bool is_committed = plan_is_committed(plan->folder);
    int error = listing_load(plan->folder, is_committed ? COMMITTED_NAME : PLAN_NAME, &plan->steps);

    if (error) {
        buffer_free(&plan->steps);
        return false;
    }

    buffer_text(&plan->steps);
    return plan_end(plan, is_committed ? 0 : ECANCELED) == 0;
}
