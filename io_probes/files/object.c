#include "io_probes/files/object.h"

#include "base/arena.h"
#include "base/hash.h"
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

bool object_name_array(struct object *array, enum layer_id layer, const struct object *file,
                       const char *name)
{
    struct stats_lane *lane = runtime_enter();

    if (!lane)
        return false;

    struct stats_node *node = record_of_array(lane, layer, file->node, name);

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
    stacks_charge_library(update, ABOVE_MPIIO, access->start, access->end);
    if (access->end > access->start &&
        stats_max(update, places->longest[direction], access->end - access->start))
        stats_set(update, places->longest_size[direction], access->bytes);
    return true;
}

/* The table of open objects. */

enum { BUCKETS = 4096 };

struct entry {
    struct object_key key; /* without an owner while the entry is free */
    struct object object;
    uint64_t changes; /* odd during one */
    struct entry *next;
};

/* Lists that only grow, under the spool's lock. */
static BULKY struct entry *buckets[BUCKETS];
static struct arena memory;

static struct entry **bucket_of(struct object_key key)
{
    uint64_t hash = hash_mix(hash_mix((uintptr_t)key.owner, key.words[0]), key.words[1]);

    return &buckets[hash % BUCKETS];
}

static bool has_key(const struct entry *entry, struct object_key key)
{
    return LOAD(entry->key.words[0]) == key.words[0] && LOAD(entry->key.words[1]) == key.words[1] &&
           LOAD(entry->key.owner) == key.owner;
}

static struct entry *entry_of(struct object_key key)
{
    struct entry *entry = FOLLOW(*bucket_of(key));

    while (entry && !has_key(entry, key))
        entry = entry->next;
    return entry;
}

bool object_find(struct object_key key, struct object *found)
{
    const struct entry *entry = entry_of(key);

    if (!entry)
        return false;

    uint64_t changes = FOLLOW(entry->changes);
    bool matches = has_key(entry, key);

    *found = entry->object;
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return matches && changes % 2 == 0 && changes == LOAD(entry->changes) &&
           found->stamp == current_stamp();
}

static void change(struct entry *entry, struct object_key key, const struct object *object)
{
    STORE(entry->changes, entry->changes | 1);
    __atomic_thread_fence(__ATOMIC_RELEASE);
    entry->key = key;
    entry->object = *object;
    PUBLISH(entry->changes, entry->changes + 1);
}

static struct entry *free_entry(struct entry **bucket)
{
    struct entry *entry = *bucket;

    while (entry && entry->key.owner)
        entry = entry->next;

    if (!entry && (entry = arena_allocate(&memory, sizeof *entry))) {
        entry->next = *bucket;
        PUBLISH(*bucket, entry);
    }
    return entry;
}

void object_enter(struct object_key key, const struct object *object)
{
    spool_lock();

    struct entry *entry = entry_of(key);

    if (entry || (entry = free_entry(bucket_of(key))))
        change(entry, key, object);
    spool_unlock();
}

void object_forget(struct object_key key)
{
    if (!entry_of(key))
        return;

    spool_lock();

    struct entry *entry = entry_of(key);

    if (entry)
        change(entry, (struct object_key){0}, &(struct object){0});
    spool_unlock();
}
