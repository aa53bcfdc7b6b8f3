#include "runtime/api/handle.h"

#include "base/arena.h"
#include "base/pages.h"
#include "stats/removal.h"

#include <string.h>

enum { CHUNK = 1 << 14, CHUNKS = 1 << 14, SERIAL_BITS = 24 };

/* The word of a node's state that points back at its handle. */
enum { NODE_HANDLE = 1 };

static struct handle **chunks[CHUNKS];
static uint32_t last_place;
static struct arena memory;

struct handle *handle_of(const iotree_node_t *node)
{
    uint32_t place = (uint32_t)(uintptr_t)node;
    struct handle **chunk = place / CHUNK < CHUNKS ? FOLLOW(chunks[place / CHUNK]) : NULL;
    struct handle *handle = chunk ? FOLLOW(chunk[place % CHUNK]) : NULL;

    return handle && FOLLOW(handle->given) == node ? handle : NULL;
}

iotree_node_t *handle_give_out(struct handle *handle)
{
    uintptr_t serial = ++handle->serial % (1 << SERIAL_BITS);
    uintptr_t high = (uintptr_t)handle->cls->leading_sums << SERIAL_BITS | serial;

    PUBLISH(handle->given, (iotree_node_t *)(high << 32 | handle->place));
    return handle->given;
}

struct handle *handle_of_node(const struct stats_node *node)
{
    return (struct handle *)node->state[NODE_HANDLE];
}

static size_t longest_name(unsigned room)
{
    return ((size_t)SMALLEST_NAME_ROOM << room) - 1;
}

static bool is_bound(const struct stats_lane *lane, const struct handle *handle)
{
    return FOLLOW(handle->generation) == lane->generation;
}

/* A node that the handle had in this spool before is used again, with its shards. */
static bool bind(struct stats_lane *lane, struct handle *handle)
{
    struct stats_node *parent = handle->parent ? handle_node(lane, handle->parent) : stats_root();
    struct stats_node *node = handle->node;

    if (parent && !is_bound(lane, handle))
        node = stats_node_allocate(lane, handle->cls->kind, longest_name(handle->room));
    if (!parent || !node)
        return false;

    node->state[NODE_HANDLE] = (uintptr_t)handle;
    stats_node_attach(node, parent, handle->name, handle->length);
    handle->node = node;
    PUBLISH(handle->generation, lane->generation);
    return true;
}

struct stats_node *handle_node(struct stats_lane *lane, struct handle *handle)
{
    if (LIKELY(is_bound(lane, handle)))
        return handle->node;

    spool_lock();
    if (!is_bound(lane, handle) && bind(lane, handle) && !LOAD(handle->given))
        STORE(handle->node->flags, NODE_REMOVABLE | NODE_FREED);
    spool_unlock();
    return is_bound(lane, handle) ? handle->node : NULL;
}

static struct handle *make(struct iotree_class *cls, unsigned room)
{
    uint32_t place = last_place + 1;

    if (place % SHARD_TABLE_SLOTS == 0)
        place++;
    if (place / CHUNK == CHUNKS || LOAD(spool.crowded))
        return NULL;
    if (!chunks[place / CHUNK])
        PUBLISH(chunks[place / CHUNK], pages_map(CHUNK * sizeof(struct handle *)));

    struct handle **chunk = chunks[place / CHUNK];
    struct handle *handle =
        chunk ? arena_allocate(&memory, sizeof *handle + longest_name(room)) : NULL;

    if (handle) {
        *handle = (struct handle){.place = place, .cls = cls, .room = (uint8_t)room};
        PUBLISH(chunk[place % CHUNK], handle);
        last_place = place;
    }
    return handle;
}

struct handle *handle_take(struct stats_lane *lane, struct iotree_class *cls, struct handle *parent,
                           const char *name, size_t length)
{
    unsigned room = 0;

    while (length > longest_name(room))
        room++;

    struct handle *handle = cls->spares[room] ? cls->spares[room] : make(cls, room);
    if (!handle)
        return NULL;

    cls->spares[room] = handle->next;
    handle->next = handle->heaps = NULL;
    handle->parent = parent;
    handle->depth = parent ? parent->depth + 1 : 1;
    handle->length = (uint16_t)length;
    memcpy(handle->name, name, length);
    if (bind(lane, handle))
        return handle;

    handle_give_back(handle);
    return NULL;
}

void handle_give_back(struct handle *handle)
{
    handle->next = handle->cls->spares[handle->room];
    handle->cls->spares[handle->room] = handle;
}
