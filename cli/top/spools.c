/* The feed of this machine's jobs. It follows the spools in each job's folder with digests, and
 * remembers those that have ended or are gone. The folders may be other users' (homes.h), so all
 * that touches a mapped file is guarded. */
#include "base/affix.h"
#include "base/listing.h"
#include "cli/output.h"
#include "cli/top/guard.h"
#include "cli/top/homes.h"
#include "cli/top/top.h"
#include "joblog/jobs/folder.h"
#include "joblog/jobs/pack.h"
#include "joblog/jobs/spool_name.h"
#include "transport/digest.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <ucs/datastruct/list.h>
#include <unistd.h>

#define LINGER_NS (10 * NS_PER_SECOND)

enum { FILE_BYTES = 64 << 10, PHASE_BYTES = 8 << 10 };

struct followed {
    struct followed *next;
    struct program program;
    struct digest *digest; /* NULL once there is nothing more to read */

    /* Kept while its program runs, so that the last counts can be read after the file is gone. */
    struct spool_view view;
    bool is_packed;
    size_t place; /* in the pack */
    char name[];
};

/* When each rank of a job has a folder of its own, the first that was seen leads the others. */
struct folder {
    ucs_list_link_t link;
    struct folder *leader;
    uint64_t job_key; /* which it shares with the other folders of its job; 0 if it has none */
    uid_t owner;
    char user[LONGEST_JOB_LABEL + 1];
    struct manifest manifest;
    bool has_manifest;
    bool has_life;
    bool is_listed;    /* since the last sample */
    uint64_t alive_ns; /* when a process of its job was last seen running; 0 is never */

    struct followed *spools;
    size_t unreadable;
    struct id_table known_names;
    struct id_table processes; /* by pid, the first program of each */
    struct pack pack;
    size_t pack_end;
    bool is_pack_cut;
    char path[];
};

/* What a guarded function is given, and what it finds. */
struct attempt {
    struct folder *folder;
    struct followed *spool;
    ucs_status_t status;
    struct pack_entry entry;
    struct spool_view view;
    struct stats_tree tree;
};

static struct feed feed = {
    .title = "this machine",
    .when_empty = "No job of yours is running here. Start one with: iotree run -- PROGRAM",
};

static struct buffer home;
static UCS_LIST_HEAD(folders); /* in the order they were found */
static struct id_table folders_by_path;

/* Names are PID-START.spool, so a process's programs are put in order by theirs. */
static void add_to_process(struct folder *folder, struct followed *spool)
{
    union id_value *process =
        needed(id_table_place(&folder->processes, strtoull(spool->name, NULL, 10)));
    struct program *first = process->pointer;
    struct program **link = &first;

    while (*link &&
           strcmp(ucs_container_of(*link, struct followed, program)->name, spool->name) < 0)
        link = &(*link)->next;
    spool->program.next = *link;
    *link = &spool->program;
    process->pointer = first;
}

/* A program locks its spool before it gives it a size, and must never find our lock in its way. */
static bool is_ready_spool(int folder, const char *name)
{
    struct stat found;

    return ends_with(name, ".spool") && fstatat(folder, name, &found, AT_SYMLINK_NOFOLLOW) == 0 &&
           found.st_size > 0;
}

static struct followed *spool_named(const struct folder *folder, const char *name)
{
    return id_table_get(&folder->known_names, identity_of(name)).pointer;
}

static struct followed *add_spool(struct folder *folder, const char *name)
{
    union id_value *known = needed(id_table_place(&folder->known_names, identity_of(name)));
    size_t name_size = strlen(name) + 1;
    struct followed *spool = needed(calloc(1, sizeof *spool + name_size));

    memcpy(spool->name, name, name_size);
    spool->digest = needed(calloc(1, sizeof *spool->digest));
    spool->next = folder->spools;
    known->pointer = folder->spools = spool;
    add_to_process(folder, spool);
    return spool;
}

static void read_pack_entry(void *context)
{
    struct attempt *attempt = context;
    const struct pack_entry *entry = pack_next(&attempt->folder->pack, &attempt->folder->pack_end);

    attempt->status = entry ? UCS_OK : UCS_ERR_NO_ELEM;
    if (entry)
        attempt->entry = *entry;
}

static void find_packed(struct folder *folder, int fd)
{
    struct attempt attempt = {.folder = folder};
    char name[SPOOL_NAME_ROOM];

    pack_refresh(&folder->pack, fd);
    while (!folder->is_pack_cut && folder->pack_end < folder->pack.size) {
        size_t place = folder->pack_end;

        folder->is_pack_cut = guard_call(read_pack_entry, &attempt) != GUARD_DONE;
        folder->unreadable += folder->is_pack_cut;
        if (folder->is_pack_cut || attempt.status != UCS_OK)
            return;

        spool_name_format(
            &(struct spool_name){attempt.entry.start_ns, attempt.entry.pid, SPOOL_COUNTERS}, name);

        struct followed *spool = spool_named(folder, name);

        if (!spool)
            spool = add_spool(folder, name);
        spool->is_packed = true;
        spool->place = place;
    }
}

static void find_spools(struct folder *folder, int fd)
{
    struct buffer names = {0};

    listing_read(fd, &names);
    EACH_STRING (name, &names)
        if (!spool_named(folder, name) && is_ready_spool(fd, name))
            add_spool(folder, name);
    find_packed(folder, fd);
    buffer_free(&names);
}

static void stop_following(struct followed *spool)
{
    if (spool->digest)
        digest_free(spool->digest);
    free(spool->digest);
    spool->digest = NULL;
    spool->program.state = ROW_FINISHED;
    spool_view_close(&spool->view);
}

static void read_digest(void *context)
{
    const struct digest_wishes wishes = {
        .find_class = live_class_named, .file_bytes = FILE_BYTES, .phase_bytes = PHASE_BYTES};
    struct attempt *attempt = context;

    attempt->status =
        digest_take(attempt->spool->digest, &attempt->spool->view, &wishes, &attempt->tree);
}

/* The user is the folder's owner, whatever the process says. No job has two owners. */
static ucs_status_t take_digest(struct folder *folder, struct followed *spool)
{
    struct identity *identity = &spool->digest->identity;
    const char *folder_name = path_base(folder->path);
    struct attempt attempt = {.spool = spool, .status = UCS_ERR_IO_ERROR};

    /* The pid of one that has ended may be another process's by now, so /proc isn't asked. */
    if (!identity->is_known) {
        *identity = (struct identity){.is_known = !spool->view.alive, .rank = NO_RANK};
        identity->awaits_key = identity->is_known;
        identity_name_job(identity, "", folder_name);
    }

    /* It may have been left in the middle of moving its memory, which then can't be freed. */
    if (guard_call(read_digest, &attempt) == GUARD_LATE) {
        *spool->digest = (struct digest){0};
        return UCS_ERR_TIMED_OUT;
    }

    if (attempt.status == UCS_OK) {
        program_read(&spool->program, digest_sender(&attempt.tree));
        memcpy(spool->program.labels.texts[LABEL_USER], folder->user, sizeof folder->user);
    }
    if (!folder->job_key && strcmp(identity->job, folder_name) != 0)
        folder->job_key = hash_pair(identity_of(identity->job), folder->owner);

    stats_tree_free(&attempt.tree);
    return attempt.status;
}

static void unpack(void *context)
{
    struct attempt *attempt = context;

    attempt->status = pack_view(&attempt->folder->pack, attempt->spool->place, &attempt->view);
}

static ucs_status_t open_packed(struct folder *folder, struct followed *spool,
                                struct spool_view *view)
{
    struct attempt attempt = {folder, spool, .status = UCS_ERR_UNSUPPORTED};

    if (guard_call(unpack, &attempt) != GUARD_DONE)
        spool_view_close(&attempt.view);
    *view = attempt.view;
    return attempt.status;
}

static void read_spool(struct folder *folder, int fd, struct followed *spool)
{
    struct spool_view fresh;
    ucs_status_t status = spool->is_packed ? open_packed(folder, spool, &fresh)
                                           : spool_view_open(&fresh, fd, spool->name);

    /* It is just starting, or was packed a moment ago. */
    if (!spool->view.base &&
        ((status == UCS_ERR_NO_ELEM && fresh.alive) || (status == UCS_ERR_IO_ERROR && fd >= 0)))
        return;

    if (status == UCS_OK) {
        spool_view_close(&spool->view);
        spool->view = fresh;
    } else {
        spool->view.alive = false;
    }

    if (spool->view.base)
        status = take_digest(folder, spool);

    folder->unreadable += status == UCS_ERR_UNSUPPORTED || (spool->view.base && status != UCS_OK);
    folder->has_life |= spool->view.alive;
    if (status != UCS_OK || !spool->view.alive)
        stop_following(spool);
}

/* Reads the spools that are new or still running. An ended one costs only its name. */
static void update_folder(struct folder *folder)
{
    int fd = homes_open_folder(folder->path, folder->owner);

    if (fd >= 0)
        find_spools(folder, fd);

    folder->has_life = false;
    for (struct followed *spool = folder->spools; spool; spool = spool->next)
        if (spool->digest)
            read_spool(folder, fd, spool);

    if (!folder->has_manifest && folder->has_life) {
        manifest_free(&folder->manifest);
        folder->has_manifest = homes_read_manifest(&folder->manifest, fd);
    }
    listing_close(fd);
}

static void free_folder(struct folder *folder)
{
    for (struct followed *spool = folder->spools, *next; spool; spool = next) {
        next = spool->next;
        stop_following(spool);
        program_free(&spool->program);
        free(spool);
    }

    pack_close(&folder->pack);
    id_table_free(&folder->known_names);
    id_table_free(&folder->processes);
    manifest_free(&folder->manifest);
    free(folder);
}

static void note_folder(const char *path, uid_t owner)
{
    union id_value *known = needed(id_table_place(&folders_by_path, identity_of(path)));
    struct folder *folder = known->pointer;

    if (!folder) {
        known->pointer = folder = needed(calloc(1, sizeof *folder + strlen(path) + 1));
        stpcpy(folder->path, path);
        folder->owner = owner;
        snprintf(folder->user, sizeof folder->user, "%s", human_user(owner));
        ucs_list_add_tail(&folders, &folder->link);
    }
    folder->is_listed = true;
}

static void update_folders(void)
{
    struct id_table leaders = {0};
    struct folder *folder;

    ucs_list_for_each (folder, &folders, link) {
        update_folder(folder);

        union id_value *leader = needed(id_table_place(&leaders, folder->job_key));

        if (!leader->pointer || !folder->job_key)
            leader->pointer = folder;
        folder->leader = leader->pointer;
        if (folder->has_life)
            folder->leader->alive_ns = feed.model.sampled_ns;
    }
    id_table_free(&leaders);
}

static void report_folder(const struct folder *folder)
{
    struct model *model = &feed.model;
    struct row *job = model_report(model, &model->all, identity_of(folder->leader->path));
    const char *id = folder->has_manifest ? folder->manifest.texts[MANIFEST_JOB_ID] : "";
    char maker[sizeof "-2147483648"];
    union id_value first;
    uint64_t pid;

    if (folder == folder->leader) {
        snprintf(maker, sizeof maker, "%d", job_folder_maker(folder->path));
        row_describe(job, *id ? id : maker,
                     folder->has_manifest ? folder->manifest.texts[MANIFEST_COMMAND] : "");
    }

    for (size_t at = 0; id_table_next(&folder->processes, &at, &pid, &first);)
        program_report(model, job, hash_mix(identity_of(folder->path), pid), first.pointer);
    model->unreadable_spools += folder->unreadable;
}

/* Reports the folders whose jobs ran lately, and forgets the others once they are gone. It goes
 * from the last, so that a leader outlasts the folders that it leads. */
static void report_or_forget(void)
{
    for (ucs_list_link_t *link = folders.prev; link != &folders;) {
        struct folder *folder = ucs_container_of(link, struct folder, link);
        uint64_t alive_ns = folder->leader->alive_ns;
        bool was_listed = folder->is_listed;

        link = link->prev;
        folder->is_listed = false;
        if (alive_ns && feed.model.sampled_ns - alive_ns < LINGER_NS) {
            report_folder(folder);
        } else if (!was_listed) {
            id_table_remove(&folders_by_path, identity_of(folder->path));
            ucs_list_del(&folder->link);
            free_folder(folder);
        }
    }
}

static bool sample_spools(void)
{
    size_t refused = 0;
    const char *problem = homes_list(buffer_text(&home), note_folder, &refused);

    feed.failure.size = 0;
    if (problem) {
        buffer_format(&feed.failure, "can't read jobs from %s: %s", home.bytes, problem);
        return true;
    }

    model_begin(&feed.model);
    feed.model.refused_folders = refused;
    update_folders();
    report_or_forget();
    model_end(&feed.model);
    return true;
}

struct feed *feed_of_spools(const char *spool_dir)
{
    if (geteuid() == 0)
        feed.when_empty = "No job of yours or of another user is running here. Start one with: "
                          "iotree run -- PROGRAM";

    feed.sample = sample_spools;
    job_folder_add_home(&home, spool_dir);
    return &feed;
}
