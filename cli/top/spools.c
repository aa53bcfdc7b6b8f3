/* The feed of this user's jobs on this machine. */
#include "base/affix.h"
#include "base/clock.h"
#include "cli/output.h"
#include "cli/top/feed.h"
#include "cli/top/followed.h"
#include "joblog/jobs/folder.h"
#include "joblog/jobs/manifest.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#define LINGER_NS (10 * NS_PER_SECOND)

/* When each rank has a folder of its own, the first that was seen leads the others. */
struct job_part {
    struct job_part *next;
    struct job_part *leader;
    struct followed_folder folder;
    struct manifest manifest;
    bool has_manifest;
    uint64_t listed;   /* the last sample that found the folder */
    uint64_t alive_ns; /* when a process of its job was last seen running; 0 is never */
};

struct spool_feed {
    struct feed feed;
    struct buffer home;
    struct job_part *parts;
};

static void find_folders(struct spool_feed *spools, const struct buffer *names)
{
    struct job_part **end = &spools->parts;
    struct id_table known = {0};
    struct buffer path = {0};

    for (; *end; end = &(*end)->next) {
        union id_value *place = needed(id_table_place(&known, identity_of((*end)->folder.path)));

        place->pointer = *end;
    }

    EACH_STRING (name, names) {
        path.size = 0;
        output_format(&path, "%s/%s", buffer_text(&spools->home), name);
        if (!starts_with(name, JOB_FOLDER_PREFIX) || job_folder_distrust(buffer_text(&path)))
            continue;

        struct job_part *part = id_table_get(&known, identity_of(path.bytes)).pointer;

        if (!part) {
            *end = part = needed(calloc(1, sizeof *part));
            end = &part->next;
            part->folder.path = needed(strdup(path.bytes));
        }
        part->listed = spools->feed.model->sample;
    }

    id_table_free(&known);
    buffer_free(&path);
}

static void update_parts(struct spool_feed *spools)
{
    struct id_table leaders = {0};

    for (struct job_part *part = spools->parts; part; part = part->next) {
        followed_update(&part->folder);
        if (!part->has_manifest && part->folder.has_life) {
            manifest_free(&part->manifest);
            part->has_manifest = manifest_read(&part->manifest, part->folder.path) == 0;
        }

        union id_value *leader = needed(id_table_place(&leaders, part->folder.job_key));

        if (!leader->pointer || !part->folder.job_key)
            leader->pointer = part;
        part->leader = leader->pointer;
        if (part->folder.has_life)
            part->leader->alive_ns = spools->feed.model->sampled_ns;
    }
    id_table_free(&leaders);
}

static bool is_shown(const struct model *model, const struct job_part *part)
{
    return part->leader->alive_ns && model->sampled_ns - part->leader->alive_ns < LINGER_NS;
}

static void describe_job(struct row *job, const struct job_part *part)
{
    const char *id = part->has_manifest ? part->manifest.texts[MANIFEST_JOB_ID] : "";
    char pid[sizeof "-2147483648"];

    snprintf(pid, sizeof pid, "%d", job_folder_maker(part->folder.path));
    row_describe(job, *id ? id : pid,
                 part->has_manifest ? part->manifest.texts[MANIFEST_COMMAND] : "");
}

static void report_jobs(struct spool_feed *spools)
{
    struct model *model = spools->feed.model;

    for (const struct job_part *part = spools->parts; part; part = part->next) {
        if (!is_shown(model, part))
            continue;

        struct row *job = model_report(model, &model->all, identity_of(part->leader->folder.path));

        if (part == part->leader)
            describe_job(job, part);
        for (size_t i = 0; i < part->folder.count; i++)
            program_report(model, job, part->folder.processes[i].identity,
                           part->folder.processes[i].first);
        model->unreadable_spools += part->folder.unreadable;
    }
}

static void free_parts(struct job_part *part)
{
    for (struct job_part *next; part; part = next) {
        next = part->next;
        followed_free(&part->folder);
        manifest_free(&part->manifest);
        free(part);
    }
}

/* None is freed before all are judged, since it may be the leader of a later one. */
static void forget_old_parts(struct spool_feed *spools)
{
    const struct model *model = spools->feed.model;
    struct job_part *old = NULL;

    for (struct job_part **link = &spools->parts, *part; (part = *link);) {
        if (part->listed == model->sample || is_shown(model, part)) {
            link = &part->next;
        } else {
            *link = part->next;
            part->next = old;
            old = part;
        }
    }
    free_parts(old);
}

/* Until the user's first job there is no such folder, which is no failure. */
static const char *list_home(const char *home, struct buffer *names)
{
    struct stat found;

    if (lstat(home, &found) != 0 && errno == ENOENT)
        return NULL;

    const char *reason = job_folder_distrust(home);
    int error = reason ? 0 : listing_read_path(home, names);

    return error ? strerror(error) : reason;
}

static void sample_spools(struct feed *feed)
{
    struct spool_feed *spools = (struct spool_feed *)feed;
    struct buffer names = {0};
    const char *problem = list_home(buffer_text(&spools->home), &names);

    feed->failure.size = 0;
    if (problem) {
        output_format(&feed->failure, "can't read jobs from %s: %s", spools->home.bytes, problem);
    } else {
        model_begin(feed->model);
        find_folders(spools, &names);
        update_parts(spools);
        report_jobs(spools);
        forget_old_parts(spools);
        model_end(feed->model);
    }

    buffer_free(&names);
    feed->on_sample(feed);
}

static void close_spools(struct feed *feed)
{
    struct spool_feed *spools = (struct spool_feed *)feed;

    free_parts(spools->parts);
    buffer_free(&spools->home);
    free(spools);
}

struct feed *feed_of_spools(const char *spool_dir)
{
    struct spool_feed *spools = needed(calloc(1, sizeof *spools));

    spools->feed = (struct feed){
        .sample = sample_spools,
        .close = close_spools,
        .title = "this machine",
        .when_empty = "No job of yours is running here. Start one with: iotree run -- PROGRAM",
    };
    job_folder_add_home(&spools->home, spool_dir);
    return &spools->feed;
}
