#include "transport/dump.h"

#include "base/pages.h"
#include "config/variables.h"
#include "stats/node.h"
#include "stats/view.h"
#include "transport/encode.h"

/* With the totals, these keep a digest to three or four datagrams, of which all must arrive. */
enum { FILE_BYTES = 1200, OWN_BYTES = 500 };

/* What a socket's queue takes at once, by default. */
enum { LONGEST_BURST = 96 << 10 };

/* At the start, since the program may change its environment. */
static void identify(struct identity *identity, const struct settings *settings)
{
    const char *folder = strrchr(settings->job, '/');

    identity_name_job(identity, "", folder ? folder + 1 : stats_root()->name);
    identity_learn(identity, variables_all(), settings->job_id_variable);
}

void dump_sinks_start(struct dump_sinks *sinks, const struct settings *settings)
{
    const struct destinations *wanted = &settings->stats_dest;

    /* A forked child can't free its parent's, which another thread may have been changing. */
    sinks->digest = (struct digest){.identity = sinks->digest.identity};
    sinks->outgrew_datagrams = false;
    for (size_t i = 0; i < sinks->count; i++)
        sink_forked(&sinks->items[i]);
    if (sinks->items || !wanted->count)
        return;

    identify(&sinks->digest.identity, settings);
    sinks->settings = settings;
    sinks->items = pages_map(wanted->count * sizeof *sinks->items);
    for (; sinks->items && sinks->count < wanted->count; sinks->count++)
        sink_open(&sinks->items[sinks->count], &wanted->items[sinks->count], settings);
}

static bool take_digest(struct dump_sinks *sinks, enum dump_occasion occasion,
                        struct stats_tree *tree)
{
    const struct triggers *triggers = &sinks->settings->stats_trigger;
    struct digest_wishes wishes = {
        .file_bytes = FILE_BYTES, .own_bytes = OWN_BYTES, .is_last = occasion != DUMP_RUNNING};
    struct spool_view view = spool_view_of_self();

    for (size_t i = 0; i < triggers->timer_count; i++)
        if (!wishes.interval_ns || triggers->timers_ns[i] < wishes.interval_ns)
            wishes.interval_ns = triggers->timers_ns[i];
    return digest_take(&sinks->digest, &view, &wishes, tree) == UCS_OK;
}

/* A tree is taken when a destination first needs it, and encoded again only for another form. */
struct material {
    bool is_taken;
    bool is_whole;
    struct stats_tree tree;
    struct dump_form form;
    struct buffer dump;
};

struct round {
    struct dump_sinks *sinks;
    enum dump_occasion occasion;
    struct material snapshot;
    struct material digest;
};

static const struct buffer *encoded(struct round *round, struct material *material,
                                    enum encoding encoding)
{
    struct spool_view view = spool_view_of_self();

    if (material->is_taken && material->form.encoding == encoding)
        return &material->dump;

    if (!material->is_taken)
        material->is_whole = material == &round->digest
                                 ? take_digest(round->sinks, round->occasion, &material->tree)
                                 : stats_snapshot(&view, &material->tree) == UCS_OK;
    material->is_taken = true;
    material->form.encoding = encoding;
    material->dump.size = 0;
    material->dump.failed =
        !material->is_whole || !dump_encode(&material->tree, &material->form, &material->dump);
    return &material->dump;
}

static bool is_collector(const struct destination *to)
{
    return to->sink == SINK_UDP && to->encoding == ENCODING_BINARY;
}

static const struct buffer *dump_for(struct round *round, const struct destination *to)
{
    bool *outgrew = &round->sinks->outgrew_datagrams;

    if (to->sink != SINK_UDP)
        return encoded(round, &round->snapshot, to->encoding);

    if (!is_collector(to) && !*outgrew)
        *outgrew = encoded(round, &round->snapshot, to->encoding)->size > LONGEST_BURST;
    return encoded(round, is_collector(to) || *outgrew ? &round->digest : &round->snapshot,
                   to->encoding);
}

static void free_material(struct material *material)
{
    buffer_free(&material->dump);
    stats_tree_free(&material->tree);
}

ucs_status_t dump_send(struct dump_sinks *sinks, enum dump_occasion occasion)
{
    if (!sinks->count)
        return UCS_OK;

    struct round round = {.sinks = sinks, .occasion = occasion};
    ucs_status_t status = UCS_OK;

    round.snapshot.form = (struct dump_form){.grouping = sinks->settings->stats_format,
                                             .filter = sinks->settings->stats_filter};
    for (size_t i = 0; i < sinks->count; i++) {
        struct dump_sink *sink = &sinks->items[i];

        if ((occasion != DUMP_BEFORE_EXEC || is_collector(sink->destination)) &&
            !sink_write(sink, dump_for(&round, sink->destination)))
            status = UCS_ERR_IO_ERROR;
    }

    free_material(&round.digest);
    free_material(&round.snapshot);
    return status;
}
