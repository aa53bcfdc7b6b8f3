#include "joblog/jobs/recovery.h"

#include "base/affix.h"
#include "base/syscall.h"
#include "joblog/jobs/census.h"
#include "joblog/jobs/folder.h"
#include "joblog/jobs/plan.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* A folder has no manifest for a moment after it is made. */
enum { STILLBORN_SECONDS = 600 };

/* How long we wait for the last processes of a job that was killed. */
enum { DYING_LOOKS = 40, DYING_PAUSE_MS = 50 };

struct orphan {
    size_t path; /* where it starts in `paths` */
    uint64_t key;
    bool is_finished;
};

struct search {
    struct recovery *recovery;
    struct machine here;
    struct buffer paths; /* strings */
    struct buffer orphans;
    bool has_live_rank;
};

/* A process holds no lock during exec, or after the exec of a program without probes. */
static bool any_process_lives(const char *path, bool knows_pids)
{
    struct spool_list list;
    bool lives = spool_list_open(&list, path) != 0;

    for (size_t i = 0; !lives && i < list.count; i++) {
        const struct spool_file *file = &list.files[i];

        lives = (!file->is_packed && spool_list_glance(&list, file).is_alive) ||
                (knows_pids && machine_runs(file->name.pid, file->name.start_ns));
    }

    spool_list_close(&list);
    return lives;
}

/* The spool folder may be shared with other hosts, whose locks we can't rely on. */
static bool is_live(const struct search *search, const char *path, const struct manifest_head *head)
{
    const struct machine *here = &search->here;
    bool knows_pids = machine_shares_pids(here, &head->machine);

    if (strncmp(here->boot_id, head->machine.boot_id, BOOT_ID_ROOM) != 0 &&
        strncmp(here->host, head->machine.host, HOST_NAME_ROOM) != 0)
        return true;
    if (manifest_is_held(path) || (knows_pids && machine_runs(head->owner, head->start_steady_ns)))
        return true;
    if (knows_pids && head->life.pid && !head->life.end_unix_ns &&
        machine_runs(head->life.pid, head->start_steady_ns + NS_PER_SECOND))
        return true;
    return any_process_lives(path, knows_pids);
}

static bool is_stillborn(const char *path)
{
    struct spool_list list;
    struct stat found = {0};
    bool is_empty = spool_list_open(&list, path) == 0 && list.count == 0;

    spool_list_close(&list);
    return is_empty && SYSCALL(newfstatat, AT_FDCWD, path, &found, 0) == 0 &&
           (uint64_t)found.st_mtime + STILLBORN_SECONDS < clock_unix_ns() / NS_PER_SECOND;
}

static void add_orphan(struct search *search, const char *path, uint64_t key)
{
    const struct orphan orphan = {.path = search->paths.size, .key = key};

    strings_add(&search->paths, path);
    buffer_add(&search->orphans, &orphan, sizeof orphan);
}

static void add_problem(struct recovery *recovery, const char *path, const char *reason)
{
    BUFFER_JOIN(&recovery->problems, path, ": ");
    strings_add(&recovery->problems, reason);
}

static bool can_be_logged(const struct manifest *manifest)
{
    return manifest->head.by_date || access(manifest->texts[MANIFEST_LOG_DIR], W_OK) == 0;
}

static void consider_job(struct search *search, const char *path, const struct manifest *manifest)
{
    struct recovery *recovery = search->recovery;
    bool is_rank = manifest->head.is_launched;

    if (recovery->job_id && strcmp(recovery->job_id, manifest->texts[MANIFEST_JOB_ID]) != 0)
        return;

    if (recovery->key) {
        if (is_rank && census_key_of(path) == recovery->key)
            add_orphan(search, path, recovery->key);
    } else if (recovery->is_in_passing && !can_be_logged(manifest)) {
        return;
    } else if (is_live(search, path, &manifest->head)) {
        recovery->live_jobs++;
        search->has_live_rank |= is_rank;
    } else {
        add_orphan(search, path, is_rank ? census_key_of(path) : 0);
    }
}

static void consider(struct search *search, const char *path)
{
    struct recovery *recovery = search->recovery;
    struct manifest manifest;
    int error = manifest_read(&manifest, path);

    if (!error) {
        consider_job(search, path, &manifest);
    } else if (error == ENOENT && !recovery->job_id && is_stillborn(path)) {
        job_folder_remove(path);
    } else if (error != ENOENT && !recovery->key && !recovery->job_id) {
        add_problem(recovery, path, manifest_error_text(error));
    }
    manifest_free(&manifest);
}

static void finish(struct recovery *recovery, const struct buffer *folders)
{
    if (!job_finish(folders, recovery->log_dir, &recovery->result))
        strings_add(&recovery->problems, buffer_text(&recovery->result.problem));
}

/* A plan may cover other folders than its own, so these come before all else. */
static void clear_up(struct search *unused, const char *path)
{
    (void)unused;
    if (starts_with(path_base(path), DONE_FOLDER_PREFIX)) {
        job_folder_remove(path);
        return;
    }

    struct plan plan = {.path = path, .folder = listing_open(AT_FDCWD, path)};

    if (plan_is_committed(plan.folder) && flock(plan.folder, LOCK_EX | LOCK_NB) == 0 &&
        access(path, F_OK) == 0)
        plan_resume(&plan);
    listing_close(plan.folder);
}

static void visit_folders(struct search *search, const struct buffer *names,
                          void (*visit)(struct search *search, const char *path))
{
    struct buffer path = {0};

    EACH_STRING (name, names) {
        path.size = 0;
        if (!job_folder_distrust(BUFFER_JOIN(&path, search->recovery->home, "/", name)))
            visit(search, path.bytes);
    }
    buffer_free(&path);
}

static void finish_orphans(struct search *search)
{
    struct orphan *orphans = (struct orphan *)search->orphans.bytes;
    size_t count = search->paths.failed ? 0 : BUFFER_COUNT(struct orphan, &search->orphans);
    struct buffer folders = {0};

    for (size_t first = 0; first < count; first++) {
        /* Its job may go on, and then has one log for all its ranks. */
        bool can_wait =
            search->recovery->is_in_passing && search->has_live_rank && orphans[first].key;

        if (orphans[first].is_finished || can_wait)
            continue;

        folders.size = 0;
        for (size_t i = first; i < count; i++) {
            if (i == first || (orphans[i].key && orphans[i].key == orphans[first].key)) {
                strings_add(&folders, search->paths.bytes + orphans[i].path);
                orphans[i].is_finished = true;
            }
        }
        finish(search->recovery, &folders);
    }
    buffer_free(&folders);
}

static void find_orphans(struct search *search, const struct buffer *names)
{
    struct recovery *recovery = search->recovery;

    for (int look = 1;; look++) {
        search->paths.size = search->orphans.size = recovery->live_jobs = 0;
        visit_folders(search, names, consider);
        if (!recovery->job_id || recovery->live_jobs == 0 || look == DYING_LOOKS)
            return;
        clock_sleep(DYING_PAUSE_MS * NS_PER_MS);
    }
}

static void search_home(struct recovery *recovery, int home)
{
    struct search search = {.recovery = recovery};
    struct buffer names = {0};

    machine_describe(&search.here);
    listing_read(home, &names);
    visit_folders(&search, &names, clear_up);
    find_orphans(&search, &names);
    finish_orphans(&search);

    buffer_free(&names);
    buffer_free(&search.paths);
    buffer_free(&search.orphans);
}

void recovery_run(struct recovery *recovery)
{
    if (access(recovery->home, F_OK) != 0 && errno == ENOENT)
        return;

    const char *reason = job_folder_distrust(recovery->home);

    if (reason) {
        add_problem(recovery, recovery->home, reason);
        return;
    }

    int home = listing_open(AT_FDCWD, recovery->home);

    if (flock(home, LOCK_EX | (recovery->is_in_passing ? LOCK_NB : 0)) == 0 || errno != EWOULDBLOCK)
        search_home(recovery, home);
    listing_close(home);
}

void recovery_free(struct recovery *recovery)
{
    finish_result_free(&recovery->result);
    buffer_free(&recovery->problems);
}
