#include "runtime/dumper.h"

#include "base/pages.h"
#include "config/variables.h"
#include "runtime/runtime.h"
#include "stats/node.h"
#include "transport/digest.h"
#include "transport/encode.h"
#include "transport/sink.h"

#include <stdio.h>

/* With the totals, these keep a digest to three or four datagrams, of which all must arrive. */
enum { FILE_BYTES = 1200, OWN_BYTES = 500 };

/* What a socket's queue takes at once, by default. */
enum { LONGEST_BURST = 96 << 10 };

enum occasion {
    DUMP_RUNNING,
    DUMP_LAST,
    DUMP_BEFORE_EXEC, /* a last one for collectors only, whose totals would miss this program */
};

/* A tree is taken when a destination first needs it, and encoded again only for another form. */
struct material {
    bool is_taken;
    bool is_whole;
    struct stats_tree tree;
    struct dump_form form;
    struct buffer dump;
};

struct round {
    enum occasion occasion;
    struct material snapshot;
    struct material digest;
};

static const struct settings *settings;
static struct dump_sink *sinks;
static size_t sink_count;
static uint32_t requests_served;

/* Guarded by the dumping mutex. */
static struct digest digest;
static bool outgrew_datagrams; /* so UCX's receivers get digests too */
static bool is_finished;

/* The job is named at the start, since the program may change its environment. */
static void open_sinks(void)
{
    const struct destinations *wanted = &settings->stats_dest;
    const char *folder = strrchr(settings->job, '/');

    identity_name_job(&digest.identity, "", folder ? folder + 1 : stats_root()->name);
    identity_learn(&digest.identity, variables_all(), settings->job_id_variable);

    sinks = pages_map(wanted->count * sizeof *sinks);
    for (; sinks && sink_count < wanted->count; sink_count++)
        sink_open(&sinks[sink_count], &wanted->items[sink_count], settings);
}

void dumper_start(const struct settings *chosen)
{
    /* A forked child can't free its parent's, which another thread may have been changing. */
    digest = (struct digest){.identity = digest.identity};
    outgrew_datagrams = false;
    is_finished = false;
    STORE(requests_served, 0);
    for (size_t i = 0; i < sink_count; i++)
        sink_forked(&sinks[i]);

    if (!sinks && chosen->stats_dest.count) {
        settings = chosen;
        open_sinks();
    }
}

/* Only the classes that the library counts with, which it holds anyway. */
static const struct stats_class *find_class(const char *name)
{
    const struct stats_kind *kind;

    for (size_t i = 0; (kind = runtime_hook_kind(i)); i++)
        if (strcmp(kind->cls->name, name) == 0)
            return kind->cls;
    return NULL;
}

static bool take_digest(enum occasion occasion, struct stats_tree *tree)
{
    const struct triggers *triggers = &settings->stats_trigger;
    struct digest_wishes wishes = {.find_class = find_class,
                                   .file_bytes = FILE_BYTES,
                                   .own_bytes = OWN_BYTES,
                                   .is_last = occasion != DUMP_RUNNING};
    struct spool_view view = spool_view_of_self();

    for (size_t i = 0; i < triggers->timer_count; i++)
        if (!wishes.interval_ns || triggers->timers_ns[i] < wishes.interval_ns)
            wishes.interval_ns = triggers->timers_ns[i];
    return digest_take(&digest, &view, &wishes, tree) == UCS_OK;
}

static const struct buffer *encoded(struct round *round, struct material *material,
                                    enum encoding encoding)
{
    struct spool_view view = spool_view_of_self();

    if (material->is_taken && material->form.encoding == encoding)
        return &material->dump;

    if (!material->is_taken)
        material->is_whole = material == &round->digest
                                 ? take_digest(round->occasion, &material->tree)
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
    if (to->sink != SINK_UDP)
        return encoded(round, &round->snapshot, to->encoding);

    if (!is_collector(to) && !outgrew_datagrams)
        outgrew_datagrams = encoded(round, &round->snapshot, to->encoding)->size > LONGEST_BURST;
    return encoded(round, is_collector(to) || outgrew_datagrams ? &round->digest : &round->snapshot,
                   to->encoding);
}

static void free_material(struct material *material)
{
    buffer_free(&material->dump);
    stats_tree_free(&material->tree);
}

/* UCS_ERR_IO_ERROR if a destination didn't get its dump. */
static ucs_status_t send_dumps(enum occasion occasion)
{
    struct round round = {.occasion = occasion};
    ucs_status_t status = UCS_OK;

    round.snapshot.form =
        (struct dump_form){.grouping = settings->stats_format, .filter = settings->stats_filter};
    for (struct dump_sink *sink = sinks; sink < sinks + sink_count; sink++)
        if ((occasion != DUMP_BEFORE_EXEC || is_collector(sink->destination)) &&
            !sink_write(sink, dump_for(&round, sink->destination)))
            status = UCS_ERR_IO_ERROR;

    free_material(&round.digest);
    free_material(&round.snapshot);
    return status;
}

bool dumper_needs_thread(void)
{
    return sink_count && (settings->stats_trigger.timer_count || settings->stats_trigger.signals);
}

bool dumper_uses(enum sink kind)
{
    for (size_t i = 0; i < sink_count; i++)
        if (sinks[i].destination->sink == kind)
            return true;
    return false;
}

bool dumper_is_asked(void)
{
    return FOLLOW(spool_header()->dump_requests) != LOAD(requests_served);
}

ucs_status_t dumper_dump(void)
{
    if (!mutex_take(&spool.life->dumping))
        return UCS_ERR_BUSY;

    STORE(requests_served, FOLLOW(spool_header()->dump_requests));

    ucs_status_t status = is_finished || !sink_count ? UCS_OK : send_dumps(DUMP_RUNNING);

    mutex_release(&spool.life->dumping);
    return status;
}

static bool last_dump_is_due(void)
{
    return settings->stats_trigger.exit || settings->stats_trigger.timer_count;
}

void dumper_before_exec(void)
{
    if (!dumper_uses(SINK_UDP) || !mutex_take(&spool.life->dumping))
        return;

    if (!is_finished && last_dump_is_due())
        send_dumps(DUMP_BEFORE_EXEC);
    mutex_release(&spool.life->dumping);
}

/* exit is about to do this, but the dump is not to land in the middle of the program's output. */
static void empty_buffer(FILE *stream)
{
    if (stream && ftrylockfile(stream) == 0) {
        if (stream->_mode < 0 && stream->_IO_write_ptr > stream->_IO_write_base)
            __overflow(stream, EOF);
        funlockfile(stream);
    }
}

void dumper_finish(bool orderly)
{
    if (!sink_count || !mutex_take(&spool.life->dumping))
        return;

    if (last_dump_is_due() || dumper_is_asked()) {
        /* The two streams often lead to one place. */
        if (orderly && (dumper_uses(SINK_STDOUT) || dumper_uses(SINK_STDERR))) {
            empty_buffer(stderr);
            empty_buffer(stdout);
        }
        send_dumps(DUMP_LAST);
    }

    is_finished = true;
    mutex_release(&spool.life->dumping);
}
