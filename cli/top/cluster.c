/* The feed of a collector's tree. */
#include "base/hash.h"
#include "cli/output.h"
#include "cli/top/feed.h"
#include "cli/top/fetch.h"
#include "cli/top/program.h"
#include "stats/schema/live.h"
#include "transport/decode.h"

#include <stdlib.h>

struct cluster_feed {
    struct feed feed;
    struct fetch fetch;
};

static uint64_t start_of(const struct stats_entry *sender)
{
    return stats_entry_value(sender, &live_sender_class, SENDER_START);
}

static void report_sender(struct model *model, struct row *job, const struct stats_entry *sender)
{
    struct program program = {0};

    program_read(&program, sender);
    program_report(model, job, hash_mix(identity_of(program.process), start_of(sender)), &program);
    program_free(&program);
}

/* A job goes by the command of the earliest of its processes that is still listed. */
static void report_job(struct model *model, const struct stats_entry *entry)
{
    struct row *job = model_report(model, &model->all, identity_of(entry->name));
    const struct stats_entry *earliest = NULL;

    STATS_EACH_CHILD (host, entry) {
        if (!stats_entry_is(host, &live_host_class))
            continue;

        STATS_EACH_CHILD (sender, host) {
            if (!stats_entry_is(sender, &live_sender_class))
                continue;

            report_sender(model, job, sender);
            if (!earliest || start_of(sender) < start_of(earliest))
                earliest = sender;
        }
    }

    row_describe(job, entry->name, earliest ? earliest->name : job->name);
    live_totals_of(entry, job->reading.totals);
}

/* Gives why it is no collector's tree, or NULL. */
static const char *take_tree(struct model *model, const struct buffer *body)
{
    struct cursor in = cursor_over(body->bytes, body->size);
    struct stats_tree tree = {0};
    const char *cause = "";
    bool is_sound = dump_decode(&in, &tree, &cause) == UCS_OK;

    if (is_sound && !(tree.root && stats_entry_child(tree.root, &live_collector_class))) {
        is_sound = false;
        cause = "it is some other dump";
    }

    if (is_sound) {
        model_begin(model);
        STATS_EACH_CHILD (entry, tree.root)
            if (stats_entry_is(entry, &live_job_class))
                report_job(model, entry);
        model_end(model);
    }

    stats_tree_free(&tree);
    return is_sound ? NULL : cause;
}

static void on_answer(struct fetch *fetch, const char *problem)
{
    struct feed *feed = fetch->context;

    feed->failure.size = 0;
    if (problem)
        output_format(&feed->failure, "can't reach the collector at %s: %s", fetch->shown_url,
                      problem);
    else if ((problem = take_tree(feed->model, &fetch->body)))
        output_format(&feed->failure, "%s sends no tree of a collector: %s", fetch->shown_url,
                      problem);
    feed->on_sample(feed);
}

static void sample_cluster(struct feed *feed)
{
    fetch_start(&((struct cluster_feed *)feed)->fetch);
}

static void close_cluster(struct feed *feed)
{
    fetch_close(&((struct cluster_feed *)feed)->fetch);
    free(feed);
}

struct feed *feed_of_collector(const char *address, const char **problem)
{
    struct cluster_feed *cluster = needed(calloc(1, sizeof *cluster));

    cluster->fetch = (struct fetch){.on_done = on_answer, .context = &cluster->feed};
    *problem = fetch_open(&cluster->fetch, address, LIVE_TREE_PATH);
    if (*problem) {
        close_cluster(&cluster->feed);
        return NULL;
    }

    cluster->feed = (struct feed){
        .sample = sample_cluster,
        .close = close_cluster,
        .title = cluster->fetch.shown_url,
        .when_empty = "The collector knows of no job.",
    };
    return &cluster->feed;
}
