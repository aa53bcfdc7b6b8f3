/* Making and freeing the program's nodes, and the handles that stand for them.
 *
 * A freed node stays in the tree while anything under it is in use. Then it is kept by name, or,
 * past the limit, merged into its parent's heap: the "-<freed>" child of its class.
 */
#include "base/arena.h"
#include "base/buffer.h"
#include "base/pages.h"
#include "runtime/api/handle.h"
#include "runtime/runtime.h"
#include "stats/removal.h"
#include "stats/shard.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>

#define HEAP_NAME "-<freed>"

/* It leaves the merges of jobs and collectors room for their own levels. */
enum { DEEPEST_NODE = 250 };

enum { CHUNK = 1 << 14, CHUNKS = 1 << 14, SERIAL_BITS = 24 };

/* The word of a node's state that points back at its handle. */
enum { NODE_HANDLE = 1 };

static BULKY struct handle **chunks[CHUNKS];
static uint32_t last_place;
static struct arena memory;

/* Guarded by the naming mutex. */
static struct handle *root_heaps;
static struct handle *waiting; /* to be merged, oldest first, so children come before parents */
static struct handle *last_waiting;
static size_t kept;
static uint64_t kept_generation;
static bool watches_forks;

static THREAD_LOCAL bool is_held_for_fork;

struct handle *handle_of(const iotree_node_t *node)
{
    uint32_t place = (uint32_t)(uintptr_t)node;
    struct handle **chunk = place / CHUNK < CHUNKS ? FOLLOW(chunks[place / CHUNK]) : NULL;
    struct handle *handle = chunk ? FOLLOW(chunk[place % CHUNK]) : NULL;

    return handle && FOLLOW(handle->given) == node ? handle : NULL;
}

/* Makes the program's pointer to it. */
static iotree_node_t *handle_give_out(struct handle *handle)
{
    uintptr_t serial = ++handle->serial % (1 << SERIAL_BITS);
    uintptr_t high = (uintptr_t)handle->cls->leading_sums << SERIAL_BITS | serial;

    PUBLISH(handle->given, (iotree_node_t *)(high << 32 | handle->place));
    return handle->given;
}

static struct handle *handle_of_node(const struct stats_node *node)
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

static void mark_freed(const struct handle *handle)
{
    STORE(handle->node->flags, NODE_REMOVABLE | NODE_FREED);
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
        mark_freed(handle);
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

/* Takes back a handle whose node is out of the tree. */
static void handle_give_back(struct handle *handle)
{
    handle->next = handle->cls->spares[handle->room];
    handle->cls->spares[handle->room] = handle;
}

/* A handle with its node in the tree, or NULL. The caller holds the naming mutex. */
static struct handle *handle_take(struct stats_lane *lane, struct iotree_class *cls,
                                  struct handle *parent, const char *name, size_t length)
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

static void before_fork(void)
{
    is_held_for_fork = mutex_take(&spool.life->naming);
}

/* The child's mutex is open already, since a fork zeroes all that is in spool.life. */
static void after_fork_in_parent(void)
{
    if (is_held_for_fork)
        mutex_release(&spool.life->naming);
}

/* If it gives IOTREE_OK, the caller has the naming mutex and a lane until `leave`. */
static iotree_status_t enter(struct stats_lane **lane)
{
    *lane = runtime_enter();
    if (!*lane)
        return IOTREE_ERR_NO_MEMORY;
    if (mutex_take(&spool.life->naming))
        return IOTREE_OK;

    stats_lane_leave(*lane);
    return IOTREE_ERR_BUSY;
}

static iotree_status_t leave(struct stats_lane *lane, iotree_status_t status)
{
    mutex_release(&spool.life->naming);
    stats_lane_leave(lane);
    return status;
}

static iotree_status_t create(struct stats_lane *lane, iotree_node_t **node, iotree_class_t *cls,
                              const iotree_node_t *parent, const char *name, size_t length)
{
    struct handle *above = parent ? handle_of(parent) : NULL;

    if ((parent && !above) || !class_is_registered(cls))
        return IOTREE_ERR_INVALID;
    if (above && above->depth == DEEPEST_NODE)
        return IOTREE_ERR_LIMIT;

    struct handle *handle = handle_take(lane, cls, above, name, length);
    if (!handle) {
        spool_count_missed();
        return IOTREE_ERR_NO_MEMORY;
    }

    if (above)
        above->holds++;
    handle->holds = 1;
    *node = handle_give_out(handle);
    return IOTREE_OK;
}

static iotree_status_t create_named(iotree_node_t **node, iotree_class_t *cls,
                                    const iotree_node_t *parent, const char *name, size_t length)
{
    struct stats_lane *lane;

    if (!LOAD(watches_forks) && !__atomic_exchange_n(&watches_forks, true, __ATOMIC_RELAXED))
        pthread_atfork(before_fork, after_fork_in_parent, NULL);

    iotree_status_t status = enter(&lane);

    return status == IOTREE_OK ? leave(lane, create(lane, node, cls, parent, name, length))
                               : status;
}

iotree_status_t api_node_vcreate(iotree_node_t **node, iotree_class_t *cls, iotree_node_t *parent,
                                 const char *format, va_list list)
{
    if (node)
        *node = NULL;
    if (!node || !format)
        return IOTREE_ERR_INVALID;
    if (!runtime_start())
        return IOTREE_OK;

    int program_errno = errno;
    struct buffer long_name = {0};
    char short_name[512];
    char *name = short_name;
    iotree_status_t status;
    va_list again;

    va_copy(again, list);
    int length = vsnprintf(short_name, sizeof short_name, format, list);
    size_t size = (size_t)length + 1;

    if (length < 0 || length > STATS_LONGEST_NAME)
        status = length < 0 ? IOTREE_ERR_INVALID : IOTREE_ERR_LIMIT;
    else if (size > sizeof short_name && (!(name = buffer_reserve(&long_name, size)) ||
                                          vsnprintf(name, size, format, again) < 0))
        status = IOTREE_ERR_NO_MEMORY;
    else
        status = create_named(node, cls, parent, name, strlen(name));

    va_end(again);
    buffer_free(&long_name);
    errno = program_errno;
    return status;
}

static struct handle *heap_for(struct stats_lane *lane, struct iotree_class *cls,
                               struct handle *parent)
{
    struct handle **first = parent ? &parent->heaps : &root_heaps;
    struct handle *heap = *first;

    while (heap && heap->cls != cls)
        heap = heap->next;
    if (heap)
        return heap;

    heap = handle_take(lane, cls, parent, HEAP_NAME, strlen(HEAP_NAME));
    if (heap) {
        mark_freed(heap);
        heap->next = *first;
        *first = heap;
    }
    return heap;
}

static void unlist_heap(const struct handle *handle)
{
    struct handle **link = handle->parent ? &handle->parent->heaps : &root_heaps;

    while (*link && *link != handle)
        link = &(*link)->next;
    if (*link)
        *link = handle->next;
}

/* Moves all that is in and under `handle` to the heaps under `parent`. Without room for a heap the
 * rest stays where it is, and nothing is lost. */
static bool merge_away(struct stats_lane *lane, struct handle *handle, struct handle *parent)
{
    if (is_bound(lane, handle)) {
        struct handle *heap = heap_for(lane, handle->cls, parent);
        struct stats_node *into = heap ? handle_node(lane, heap) : NULL;
        struct stats_shard *shard = into ? stats_shard_shared(lane, into) : NULL;

        while (shard && handle->node->first_child)
            if (!merge_away(lane, handle_of_node(spool_at(handle->node->first_child)), heap))
                return false;
        if (!shard)
            return false;
        stats_node_remove(handle->node, handle->cls->kind->cls, shard->cells);
    }

    unlist_heap(handle);
    kept -= handle->is_kept;
    handle->is_kept = false;
    handle_give_back(handle);
    return true;
}

static void merge_waiting(struct stats_lane *lane)
{
    if (!waiting || !stats_removal_begin())
        return;

    while (waiting) {
        struct handle *handle = waiting;

        waiting = handle->next;
        merge_away(lane, handle, handle->parent);
    }
    stats_removal_end();
}

static void retire(const struct stats_lane *lane, struct handle *handle)
{
    /* A forked child has none of the nodes that its parent kept. */
    if (kept_generation != lane->generation) {
        kept_generation = lane->generation;
        kept = 0;
    }

    if (is_bound(lane, handle) && kept < runtime_settings.stats_freed_limit &&
        !LOAD(spool.crowded)) {
        handle->is_kept = true;
        kept++;
        return;
    }

    *(waiting ? &last_waiting->next : &waiting) = handle;
    last_waiting = handle;
}

static iotree_status_t free_node(struct stats_lane *lane, const iotree_node_t *node)
{
    struct handle *handle = handle_of(node);

    if (!handle)
        return IOTREE_ERR_INVALID;

    STORE(handle->given, NULL);
    if (is_bound(lane, handle)) {
        mark_freed(handle);
        STATS_EACH_SHARD (shard, handle->node)
            STORE(((struct iotree_shard_ *)shard->state)->node, NULL);
    }

    for (; handle && --handle->holds == 0; handle = handle->parent)
        retire(lane, handle);
    merge_waiting(lane);
    return IOTREE_OK;
}

iotree_status_t api_node_free(iotree_node_t *node)
{
    struct stats_lane *lane;

    if (!node)
        return IOTREE_OK;

    iotree_status_t status = enter(&lane);

    return status == IOTREE_OK ? leave(lane, free_node(lane, node)) : status;
}
