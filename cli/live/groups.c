#include "cli/live/groups.h"

#include "base/hash.h"
#include "stats/schema/live.h"

static void add_share(struct model *model, enum view view, const char *name, const struct row *job,
                      const struct row *part)
{
    struct row *group = model_report(model, model_find(model, view), identity_of(name));
    struct row *share = model_report(model, group, job->key);

    row_describe(group, "", name);
    row_describe(share, job->id, job->name);
    share->job = job;
    row_add(model, share, part);
}

/* `pairs` has each user's rate on each mount so far, as the bits of a double. */
static void note_pair(struct model *model, struct id_table *pairs, const char *user,
                      const struct row *mount)
{
    union id_value *place =
        needed(id_table_place(pairs, hash_text(identity_of(user), mount->name)));
    double rate;

    memcpy(&rate, &place->number, sizeof rate);
    rate += mount->rates[METADATA_CALLS];
    memcpy(&place->number, &rate, sizeof rate);

    if (rate > model->hotspot.rate)
        model->hotspot = (struct hotspot){user, mount->name, rate};
}

static const char *user_of(const struct row *row)
{
    return *row_label(row, LABEL_USER) ? row_label(row, LABEL_USER) : LIVE_UNKNOWN;
}

/* `part` is the job or one of its processes. */
static void add_to_user(struct model *model, struct id_table *pairs, const struct row *job,
                        const struct row *part)
{
    add_share(model, VIEW_USERS, user_of(part), job, part);
    for (size_t i = 0; part->mounts && i < part->mounts->count; i++)
        note_pair(model, pairs, user_of(part), part->mounts->children[i]);
}

/* A job's row also has the processes that are no longer listed, so it is used where it can be. */
static void report_job(struct model *model, struct id_table *pairs, const struct row *job)
{
    const char *array = row_label(job, LABEL_ARRAY_JOB);
    char app[LONGEST_JOB_LABEL + 1];
    bool has_one_user = true;

    if (*array)
        add_share(model, VIEW_ARRAYS, array, job, job);
    for (size_t i = 0; job->mounts && i < job->mounts->count; i++)
        add_share(model, VIEW_MOUNTS, job->mounts->children[i]->name, job,
                  job->mounts->children[i]);

    for (size_t i = 0; i < job->count; i++) {
        live_name_app(app, job->children[i]->name);
        add_share(model, VIEW_APPS, app, job, job->children[i]);
        has_one_user &= strcmp(user_of(job->children[i]), user_of(job)) == 0;
    }

    if (has_one_user)
        add_to_user(model, pairs, job, job);
    for (size_t i = 0; !has_one_user && i < job->count; i++)
        add_to_user(model, pairs, job, job->children[i]);
}

void groups_report(struct model *model)
{
    struct id_table pairs = {0};

    model->hotspot = (struct hotspot){0};
    for (size_t i = 0; i < model->all.count; i++)
        report_job(model, &pairs, model->all.children[i]);
    id_table_free(&pairs);
}
