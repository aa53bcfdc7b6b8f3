#include "stats/schema/ledger.h"

#include "base/compiler.h"
#include "stats/schema/calls.h"
#include "stats/schema/layers.h"
#include "stats/schema/process.h"
#include "stats/schema/tracer.h"

/* A live ledger has a single shard, whose cells are written directly. */
STATS_DEFINE(ledger_class, LEDGER_COUNTERS, "ledger", STATS_NO_TOTALS,
             "the kernel's count of a process, beside ours");

STATS_DEFINE(tracer_class, TRACER_COUNTERS, "tracer", STATS_NO_TOTALS,
             "what `iotree run --syscalls` did to a program");

const char *const placed_time_names[PLACED_TIMES] = {"main_calls", "thread_calls", "messages"};

struct stats_entry *ledger_of_tracer(const struct stats_entry *program)
{
    const struct stats_entry *tracer = stats_entry_child(program, &tracer_class);

    return tracer ? stats_entry_child(tracer, &ledger_class) : NULL;
}

struct stats_entry *ledger_of_program(const struct stats_entry *program)
{
    struct stats_entry *own = stats_entry_child(program, &ledger_class);

    return own ? own : ledger_of_tracer(program);
}

/* The preloaded library calls this, and is spared the table of layers with all its classes. */
uint64_t ledger_call_time(const struct call_times *times)
{
#define LAYER_PLACE(name, id, word, cls, title, beneath, part_of, ...) \
    {id, LAYER_##beneath, LAYER_##part_of},
    static const struct {
        uint8_t id;
        uint8_t beneath;
        uint8_t part_of;
    } places[] = {LAYER_LIST(LAYER_PLACE)};
    uint64_t lowest = times->ns[LAYER_NONE];
    uint64_t library = 0;

    for (size_t i = 0; i < COUNT_OF(places); i++) {
        uint64_t ns =
            times->ns[places[i].id] + (places[i].part_of ? times->ns[places[i].part_of] : 0);

        if (places[i].beneath)
            library = MAX(library, ns);
        else
            lowest += ns;
    }
    return times->collectives ? lowest : MAX(lowest, library);
}

/* A spool is of this release, so its rows have the order of the layer's class. */
static void add_place(struct call_times *times, uint64_t *bytes, const struct stats_entry *place)
{
    const struct stats_class *known = NULL;
    enum layer_id layer = LAYER_NONE;
    struct role_columns columns = {0};

    STATS_EACH_CHILD (child, place) {
        if (child->cls != known) {
            known = child->cls;
            layer = layer_of_class(known);
            layer = layer && known->count == layers[layer].cls->count ? layer : LAYER_NONE;
            columns = layer ? role_columns_of(layers[layer].cls) : columns;
        }
        if (!layer && stats_entry_is(child, &directory_class))
            times->ns[LAYER_NONE] +=
                stats_entry_value(child, &directory_class, DIRECTORY_UNRECORDED_TIME);

        for (enum role role = ROLE_READ_TIME; layer && role <= ROLE_META_TIME; role++)
            times->ns[layer] += role_get(&columns, child->values, role);
        for (int way = 0; layer && way < 2; way++) {
            times->collectives += role_get(&columns, child->values, ROLE_COLLECTIVE_READS + way);
            if (!layers[layer].beneath)
                bytes[way] += role_get(&columns, child->values, ROLE_BYTES_READ + way);
        }
    }
}

void ledger_complete(struct stats_entry *root)
{
    const struct stats_entry *program = stats_entry_child(root, &process_class);
    struct stats_entry *ledger = program ? ledger_of_program(program) : NULL;
    struct call_times times = {0};
    uint64_t bytes[2] = {0};

    STATS_EACH_CHILD (place, root)
        if (stats_entry_is(place, &mount_class) || stats_entry_is(place, &system_class))
            add_place(&times, bytes, place);

    stats_entry_set(ledger, &ledger_class, LEDGER_COUNTED_READ, bytes[0]);
    stats_entry_set(ledger, &ledger_class, LEDGER_COUNTED_WRITTEN, bytes[1]);
    stats_entry_set(ledger, &ledger_class, LEDGER_CALL_TIME, ledger_call_time(&times));
}
