#include "io_probes/life/blind_spot.h"

#include "base/listing.h"
#include "io_probes/subject.h"
#include "runtime/runtime.h"
#include "stats/shard.h"

enum { LONGEST_PROGRAM = 36 };

static PER_PROCESS struct stats_kind blind_spots = {.cls = &blind_spot_class};

/* The only thread that reads it sleeps while its vfork child writes. */
static THREAD_LOCAL struct blind_spot left_by_child;

static void extend(struct blind_spot *spot, const char *text, size_t most)
{
    size_t length = strlen(spot->name);
    size_t room = sizeof spot->name - 1 - length;

    memcpy(spot->name + length, text, strnlen(text, most < room ? most : room));
}

void blind_spot_describe(struct blind_spot *spot, unsigned place, const char *program,
                         const char *why)
{
    const char *name = program ? path_base(program) : "";

    *spot = (struct blind_spot){.place = place};
    extend(spot, *name ? name : "a program", LONGEST_PROGRAM);
    if (why) {
        extend(spot, " (", SIZE_MAX);
        extend(spot, why, SIZE_MAX);
        extend(spot, ")", SIZE_MAX);
    }
}

void blind_spot_note(const struct blind_spot *spot, int times)
{
    if (!spot->name[0])
        return;
    if (runtime_in_vfork_child()) {
        left_by_child = times > 0 ? *spot : (struct blind_spot){0};
        return;
    }

    struct stats_lane *lane = runtime_enter();
    struct stats_update update;

    if (!lane)
        return;

    struct stats_node *node = stats_node_find_or_add(lane, &blind_spots, stats_root(), spot->name,
                                                     strlen(spot->name), NULL);

    if (!node)
        spool_count_missed();
    else if (stats_update_begin(&update, lane, node))
        stats_add(&update, spot->place, (uint64_t)(int64_t)times);
    stats_lane_leave(lane);
}

void blind_spot_collect(void)
{
    if (!left_by_child.name[0] || runtime_in_vfork_child())
        return;

    struct blind_spot spot = left_by_child;

    left_by_child.name[0] = '\0';
    blind_spot_note(&spot, 1);
}

void blind_spot_here(unsigned place)
{
    struct blind_spot spot;

    blind_spot_describe(&spot, place, subject_program(), NULL);
    blind_spot_note(&spot, 1);
}
