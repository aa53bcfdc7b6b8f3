#include "transport/dumper.h"

#include "base/hash.h"
#include "base/syscall.h"
#include "stats/schema/phases.h"

/* With the totals, these keep a digest to four or five datagrams, of which all must arrive. */
enum { FILE_BYTES = 1200, OWN_BYTES = 500, PHASE_BYTES = 800 };

/* What a socket's queue takes at once, by default. */
enum { LONGEST_BURST = 96 << 10 };

/* The values of a spool's `dump_turn`. */
enum turn { TURN_OPEN, TURN_OF_RUN, TURN_OF_PROGRAM, TURNS_ARE_OVER };

/* `iotree run` may be stopped or killed during its turn. */
enum { LONGEST_WAIT_MS = 2000 };

/* A tree is taken when a destination first needs it, and encoded again only for another form. */
struct material {
    bool is_taken;
    bool is_whole;
    struct stats_tree tree;
    struct dump_form form;
    struct buffer dump;
};

struct round {
    struct dumper *dumper;
    const struct spool_view *view;
    enum occasion occasion;
    struct material snapshot;
    struct material digest;
};

static struct spool_header *header_of(const struct spool_view *view)
{
    return (struct spool_header *)view->base;
}

/* A timer may fire while an exec is under way, and must not bring the program back to life. */
static bool take_digest(const struct round *round, struct stats_tree *tree)
{
    const struct triggers *triggers = &round->dumper->triggers;
    bool is_last = round->occasion != DUMP_RUNNING || LOAD(header_of(round->view)->is_in_exec);
    struct digest_wishes wishes = {.find_class = round->dumper->find_class,
                                   .file_bytes = FILE_BYTES,
                                   .own_bytes = OWN_BYTES,
                                   .phase_bytes = PHASE_BYTES,
                                   .filter = round->dumper->form.filter,
                                   .is_last = is_last};

    for (size_t i = 0; i < triggers->timer_count; i++)
        if (!wishes.interval_ns || triggers->timers_ns[i] < wishes.interval_ns)
            wishes.interval_ns = triggers->timers_ns[i];
    return digest_take(&round->dumper->digest, round->view, &wishes, tree) == UCS_OK;
}

static bool take_snapshot(const struct round *round, struct stats_tree *tree)
{
    if (stats_snapshot(round->view, tree) != UCS_OK)
        return false;

    phases_complete(round->view, tree);
    return !tree->failed;
}

static const struct buffer *encoded(struct round *round, struct material *material,
                                    enum encoding encoding)
{
    if (material->is_taken && material->form.encoding == encoding)
        return &material->dump;

    if (!material->is_taken)
        material->is_whole = material == &round->digest ? take_digest(round, &material->tree)
                                                        : take_snapshot(round, &material->tree);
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
    bool *outgrew = &round->dumper->outgrew_datagrams;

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

/* UCX's receiver tells senders apart by their ports, so both dumpers use the same. */
static ucs_status_t send_round(struct dumper *dumper, const struct spool_view *view,
                               enum occasion occasion)
{
    struct spool_header *header = header_of(view);
    struct round round = {dumper, view, occasion, .snapshot.form = dumper->form};
    ucs_status_t status = UCS_OK;

    if (occasion != DUMP_BEFORE_EXEC)
        STORE(header->dumps_served, FOLLOW(header->dump_requests));

    for (struct dump_sink *sink = dumper->sinks; sink < dumper->sinks + dumper->sink_count;
         sink++) {
        sink->udp.own_port = LOAD(header->dump_port);
        if ((occasion != DUMP_BEFORE_EXEC || is_collector(sink->destination)) &&
            !sink_write(sink, dump_for(&round, sink->destination)))
            status = UCS_ERR_IO_ERROR;
        STORE(header->dump_port, sink->udp.own_port);
    }

    free_material(&round.digest);
    free_material(&round.snapshot);
    return status;
}

static bool pass_turn(const struct spool_view *view, uint32_t from, uint32_t to)
{
    return __atomic_compare_exchange_n(&header_of(view)->dump_turn, &from, to, false,
                                       __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);
}

ucs_status_t dumper_send(struct dumper *dumper, const struct spool_view *view,
                         enum occasion occasion)
{
    uint32_t *turn = &header_of(view)->dump_turn;

    for (int waited_ms = 0;
         waited_ms < LONGEST_WAIT_MS && !pass_turn(view, TURN_OPEN, TURN_OF_PROGRAM); waited_ms++)
        clock_sleep(NS_PER_MS);
    STORE(*turn, TURN_OF_PROGRAM);

    ucs_status_t status = send_round(dumper, view, occasion);

    PUBLISH(*turn, occasion == DUMP_LAST ? TURNS_ARE_OVER : TURN_OPEN);
    return status;
}

void dumper_serve(struct dumper *dumper, const struct spool_view *view)
{
    if (!pass_turn(view, TURN_OPEN, TURN_OF_RUN))
        return;

    send_round(dumper, view, DUMP_RUNNING);
    pass_turn(view, TURN_OF_RUN, TURN_OPEN);
}

bool dumper_sends_to(const struct dumper *dumper, enum sink kind)
{
    for (size_t i = 0; i < dumper->sink_count; i++)
        if (dumper->sinks[i].destination->sink == kind)
            return true;
    return false;
}

uint64_t dumper_next_deadline(const struct dumper *dumper, uint64_t *deadlines, uint64_t now)
{
    uint64_t next = UINT64_MAX;

    for (size_t i = 0; i < dumper->triggers.timer_count; i++) {
        uint64_t interval = dumper->triggers.timers_ns[i];

        if (deadlines[i] <= now)
            deadlines[i] = deadlines[i] + interval > now + interval / 2 && deadlines[i]
                               ? deadlines[i] + interval
                               : now + interval;
        next = MIN(next, deadlines[i]);
    }
    return next;
}

/* Ranks start together, and a collector is not to hear from all at once ever after. */
uint64_t dumper_first_deadline(const struct dumper *dumper, uint64_t *deadlines, uint64_t start)
{
    uint64_t chance = hash_pair(start, (uint64_t)SYSCALL(getpid));

    for (size_t i = 0; i < dumper->triggers.timer_count && dumper_sends_to(dumper, SINK_UDP); i++)
        deadlines[i] = start + 1 + chance % MAX(dumper->triggers.timers_ns[i], 1);
    return dumper_next_deadline(dumper, deadlines, start);
}
