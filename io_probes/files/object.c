#include "io_probes/files/object.h"

#include "io_probes/files/record_steps.h"
#include "stats/schema/families.h"
#include "stats/schema/record_id.h"

#include <fcntl.h>

_Static_assert(offsetof(struct object_access, direction) == STATS_TUPLE_WORDS * sizeof(uint64_t),
               "an access starts with its tuple");

/* The word of a shard's state: one more than the last direction, or 0. */
enum { OBJECT_LAST_DIRECTION };

bool object_name_file(struct object *file, enum layer_id layer, const char *path)
{
    struct stats_lane *lane = runtime_enter();

    if (!lane)
        return false;

    file->node = record_of_path(lane, layer, AT_FDCWD, path, -1);
    file->stamp = ~lane->generation;
    stats_lane_leave(lane);
    return is_record(file->node);
}

/* A name that is too long for the scratch memory is cut. */
static struct stats_node *record_of_array(struct stats_lane *lane, enum layer_id layer,
                                          const struct stats_node *file, const char *name)
{
    struct path_scratch *scratch = path_scratch(lane);
    size_t length = strnlen(name, sizeof scratch->joined - file->name_length - 2);
    char *end = mempcpy(scratch->joined, file->name, file->name_length);

    *end++ = ':';
    end = mempcpy(end, name, length);
    *end = '\0';

    struct path path = {scratch->joined, (size_t)(end - scratch->joined)};
    struct stats_node *node = record_find(layer, path);

    return node ? node : record_under(lane, layer, stats_parent(file), path);
}

bool object_name_array(struct object *array, enum layer_id layer, const struct object *file,
                       const char *name)
{
    struct stats_lane *lane = runtime_enter();

    if (!lane)
        return false;

    struct stats_node *node = record_is_folded(file->node)
                                  ? record_beside(lane, layer, file->node)
                                  : record_of_array(lane, layer, file->node, name);

    stats_lane_leave(lane);
    if (!is_record(node))
        return false;

    const struct stats_node *holder = record_is_folded(node) ? node : file->node;

    array->node = node;
    array->stamp = file->stamp;
    array->file_id = record_id(holder->name, holder->name_length);
    return true;
}

bool object_update_begin(struct stats_update *update, const struct object *array,
                         const struct object_places *places)
{
    if (!record_update_begin(update, array->node, array->stamp))
        return false;

    stats_set(update, places->file_id, array->file_id);
    stats_max(update, places->dimensions, array->dimensions);
    stats_max(update, places->dimensions + STATS_PLACE_STEP, array->points);
    stats_max(update, places->dimensions + 2 * STATS_PLACE_STEP, array->element_size);
    return true;
}

bool object_add_access(struct stats_update *update, const struct object_places *places,
                       const struct object_access *access)
{
    enum direction direction = access->direction;
    uint64_t *last = &update->shard->state[OBJECT_LAST_DIRECTION];
    uint64_t tuple[STATS_TUPLE_WORDS];

    if (!stats_update_reach(update, places->bytes[direction]))
        return false;

    stats_add(update, places->bytes[direction], access->bytes);
    stats_add_after(update, places->bins[direction], size_bin(access->bytes), 1);
    if (access->bytes)
        stats_top4_tuple(update, places->shapes, memcpy(tuple, access, sizeof tuple));

    if (*last && *last != direction + 1U)
        stats_add(update, places->switches, 1);
    *last = direction + 1U;

    record_span(update, direction, places->time[direction], places->first_start[direction],
                places->last_end[direction], access->start, access->end);
    if (access->end > access->start &&
        stats_max(update, places->longest[direction], access->end - access->start))
        stats_set(update, places->longest_size[direction], access->bytes);
    return true;
}
