#include "io_probes/lustre/layout.h"

#include "io_probes/files/mount.h"
#include "io_probes/files/path.h"
#include "io_probes/lustre/lov.h"

static PER_PROCESS struct stats_kind component_kind = {.cls = &lustre_comp_class};

static bool take_turn(struct stats_node *record)
{
    return __atomic_fetch_and(&record->flags, (uint16_t)~NODE_AWAITS_LAYOUT, __ATOMIC_RELAXED) &
           NODE_AWAITS_LAYOUT;
}

/* Only the layer that closes the file first asks for its layout. */
static bool another_layer_has_asked(const struct stats_node *record)
{
    static const enum layer_id closers[] = {LAYER_POSIX, LAYER_STDIO};

    for (size_t i = 0; i < COUNT_OF(closers); i++) {
        const struct stats_node *other =
            record_find(closers[i], (struct path){record->name, record->name_length});

        if (other && other != record && !(LOAD(other->flags) & NODE_AWAITS_LAYOUT))
            return true;
    }
    return false;
}

static void add_component(struct stats_lane *lane, struct stats_node *record,
                          const struct buffer *name, const struct lustre_component *component)
{
    struct stats_node *node =
        name->failed ? NULL
                     : stats_node_add(lane, &component_kind, record, name->bytes, name->size, NULL);
    struct stats_update update;

    if (!node) {
        spool_count_missed();
    } else if (stats_update_begin(&update, lane, node)) {
        for (unsigned i = 0; i < LUSTRE_COMP_COUNTERS_COUNT; i++)
            STORE(stats_cell(&update, LUSTRE_COMP_STRIPE_SIZE_AT)[i],
                  (uint64_t)component->counters[i]);
    }
}

static void add_layout(struct stats_lane *lane, struct stats_node *record,
                       const struct buffer *components, const int64_t *targets)
{
    const struct lustre_component *list = (const void *)components->bytes;
    struct buffer name = {0};

    for (size_t i = 0, first = 0; i < BUFFER_COUNT(struct lustre_component, components); i++) {
        lustre_name_component(&name, i + 1, &list[i], targets ? targets + first : NULL);
        add_component(lane, record, &name, &list[i]);
        first += (size_t)list[i].counters[LUSTRE_COMP_STRIPE_COUNT];
    }
    buffer_free(&name);
}

static void read_layout(struct stats_lane *lane, struct stats_node *record, int fd)
{
    struct buffer value = {0};
    struct buffer components = {0};
    struct buffer targets = {0};
    char *room = buffer_reserve(&value, LOV_LARGEST);
    long size = room ? subject_attribute(fd, "lustre.lov", room, LOV_LARGEST) : 0;

    if (size > 0 && lov_decode(room, (size_t)size, &components, &targets) && !components.failed &&
        !targets.failed)
        add_layout(lane, record, &components, (const void *)targets.bytes);

    buffer_free(&value);
    buffer_free(&components);
    buffer_free(&targets);
}

void lustre_read_layout(struct stats_node *record, uint64_t stamp, int fd)
{
    struct stats_lane *lane = runtime_enter();

    if (!lane)
        return;

    if (stamp == ~lane->generation && !LOAD(spool.crowded) && take_turn(record) &&
        !another_layer_has_asked(record))
        read_layout(lane, record, fd);
    stats_lane_leave(lane);
}
