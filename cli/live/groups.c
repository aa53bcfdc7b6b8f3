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

static void report_job(struct model *model, struct id_table *pairs, const struct row *job)
{
    const char *user = *row_label(job, LABEL_USER) ? row_label(job, LABEL_USER) : LIVE_UNKNOWN;
    const char *array = row_label(job, LABEL_ARRAY_JOB);
    char app[LONGEST_JOB_LABEL + 1];

    add_share(model, VIEW_USERS, user, job, job);
    if (*array)
        add_share(model, VIEW_ARRAYS, array, job, job);

    for (size_t i = 0; job->mounts && i < job->mounts->count; i++) {
        const struct row *mount = job->mounts->children[i];

        add_share(model, VIEW_MOUNTS, mount->name, job, mount);
        note_pair(model, pairs, user, mount);
    }

    for (size_t i = 0; i < job->count; i++) {
        live_name_app(app, job->children[i]->name);
        add_share(model, VIEW_APPS, app, job, job->children[i]);
    }
}

void groups_report(struct model *model)
{
    struct id_table pairs = {0};

    model->hotspot = (struct hotspot){0};
    for (size_t i = 0; i < model->all.count; i++)
        report_job(model, &pairs, model->all.children[i]);
    id_table_free(&pairs);
}
