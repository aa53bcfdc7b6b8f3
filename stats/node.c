#include "stats/node.h"

#include "base/hash.h"
#include "base/pages.h"
#include "base/syscall.h"
#include "stats/codec.h"

#include <sys/mman.h>

enum { FIRST_INDEX_ROOM = 256 };

/* Open addressing. A slot holds the low half of a name's hash above the node's reference. */
struct index {
    size_t mask;
    size_t used;
    uint64_t slots[];
};

static PER_PROCESS struct index *node_index;
static PER_PROCESS struct stats_kind *kinds;

static bool register_kind(struct stats_kind *kind)
{
    const struct stats_class *cls = kind->cls;
    size_t places_size = cls->count * sizeof(struct spool_place);
    struct buffer encoded = {0};

    stats_encode_class(cls, &encoded);

    struct spool_class *stored =
        encoded.failed ? NULL : spool_allocate(sizeof *stored + places_size + encoded.size);

    if (stored) {
        stored->count = cls->count;
        stored->flags = cls->flags;
        stored->encoded_size = (uint32_t)encoded.size;
        memcpy(stored->part_cells, cls->part_cells, sizeof stored->part_cells);
        for (uint32_t i = 0; i < cls->count; i++)
            stored->places[i] = (struct spool_place){cls->counters[i].part, cls->counters[i].cell};
        memcpy(&stored->places[cls->count], encoded.bytes, encoded.size);
        spool_push(&spool_header()->classes, &stored->next, stored);

        /* Listed first, so that a fork in another thread can't leave a reference that no child
         * would reset. */
        kind->next = kinds;
        PUBLISH(kinds, kind);
        PUBLISH(kind->ref, spool_ref_of(stored));
    }
    buffer_free(&encoded);
    return stored != NULL;
}

static bool is_registered(struct stats_kind *kind)
{
    if (FOLLOW(kind->ref))
        return true;

    spool_lock();
    bool registered = kind->ref || register_kind(kind);
    spool_unlock();
    return registered;
}

struct stats_node *stats_node_allocate(struct stats_lane *lane, struct stats_kind *kind,
                                       size_t longest_name)
{
    size_t size = offsetof(struct stats_node, name) + longest_name + 1;

    if (longest_name > STATS_LONGEST_NAME || !is_registered(kind))
        return NULL;

    struct stats_node *node = lane ? stats_lane_allocate(lane, size) : spool_allocate(size);

    if (node)
        node->cls = kind->ref;
    return node;
}

struct stats_node *stats_node_add(struct stats_lane *lane, struct stats_kind *kind,
                                  struct stats_node *parent, const char *name, size_t length,
                                  const uint64_t state[4])
{
    struct stats_node *node = stats_node_allocate(lane, kind, length);

    if (!node)
        return NULL;

    node->name_length = (uint16_t)length;
    memcpy(node->name, name, length);
    if (state)
        memcpy(node->state, state, sizeof node->state);
    if (parent) {
        node->parent = spool_ref_of(parent);
        spool_push(&parent->first_child, &node->next, node);
    }
    return node;
}

static struct stats_node *find_child(const struct stats_kind *kind, const struct stats_node *parent,
                                     const char *name)
{
    for (spool_ref ref = FOLLOW(parent->first_child); ref;) {
        struct stats_node *child = spool_at(ref);

        if (child->cls == LOAD(kind->ref) && strcmp(child->name, name) == 0)
            return child;
        ref = FOLLOW(child->next);
    }
    return NULL;
}

struct stats_node *stats_node_child(struct stats_lane *lane, struct stats_kind *kind,
                                    struct stats_node *parent, const char *name)
{
    struct stats_node *child = find_child(kind, parent, name);

    if (child)
        return child;

    spool_lock();
    child = find_child(kind, parent, name);
    if (!child)
        child = stats_node_add(lane, kind, parent, name, strlen(name), NULL);
    spool_unlock();
    return child;
}

bool stats_plant_root(const char *name)
{
    static PER_PROCESS struct stats_kind root_kind = {.cls = &stats_root_class};

    for (; kinds; kinds = kinds->next)
        kinds->ref = 0;
    node_index = NULL;

    struct stats_node *root = stats_node_add(NULL, &root_kind, NULL, name, strlen(name), NULL);
    if (root)
        spool_header()->root = spool_ref_of(root);
    return root != NULL;
}

static uint32_t hash_of(const struct stats_kind *kind, const char *name, size_t length)
{
    return (uint32_t)hash_bytes((uintptr_t)kind, name, length);
}

struct stats_node *stats_node_find(const struct stats_kind *kind, const char *name, size_t length)
{
    const struct index *table = FOLLOW(node_index);
    uint32_t hash = hash_of(kind, name, length);

    if (!table)
        return NULL;

    for (size_t at = hash, mask = LOAD(table->mask);; at++) {
        uint64_t slot = FOLLOW(table->slots[at & mask]);

        if (!slot)
            return NULL;
        if (slot >> 32 != hash)
            continue;

        struct stats_node *node = spool_at((spool_ref)slot);
        if (node->cls == LOAD(kind->ref) && node->name_length == length &&
            memcmp(node->name, name, length) == 0)
            return node;
    }
}

static void index_put(struct index *table, uint64_t slot)
{
    size_t at = slot >> 32;

    while (table->slots[at & table->mask])
        at++;
    PUBLISH(table->slots[at & table->mask], slot);
    table->used++;
}

static size_t index_size(size_t room)
{
    return sizeof(struct index) + room * sizeof(uint64_t);
}

static bool index_has_room(void)
{
    struct index *old = node_index;
    size_t old_room = old ? old->mask + 1 : 0;

    if (old && 4 * old->used < 3 * old_room)
        return true;

    size_t room = old ? 2 * old_room : FIRST_INDEX_ROOM;
    struct index *table = pages_keep(index_size(room));

    if (!table)
        return false;

    table->mask = room - 1;
    for (size_t i = 0; i < old_room; i++)
        if (old->slots[i])
            index_put(table, old->slots[i]);
    PUBLISH(node_index, table);

    /* A thread still in the old table now reads zeros, misses, and asks again under the lock. */
    if (old)
        SYSCALL(madvise, old, index_size(old_room), MADV_DONTNEED);
    return true;
}

struct stats_node *stats_node_find_or_add(struct stats_lane *lane, struct stats_kind *kind,
                                          struct stats_node *parent, const char *name,
                                          size_t length, const uint64_t state[4])
{
    spool_lock();

    struct stats_node *node = stats_node_find(kind, name, length);

    if (!node && index_has_room()) {
        node = stats_node_add(lane, kind, parent, name, length, state);
        if (node)
            index_put(node_index, (uint64_t)hash_of(kind, name, length) << 32 | spool_ref_of(node));
    }

    spool_unlock();
    return node;
}
