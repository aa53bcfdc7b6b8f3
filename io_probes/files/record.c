#include "io_probes/files/record.h"

#include "config/glob.h"
#include "io_probes/files/mount.h"
#include "io_probes/files/record_steps.h"
#include "io_probes/life/blind_spot.h"
#include "runtime/unsummed.h"
#include "stats/schema/calls.h"
#include "stats/schema/layers.h"
#include "stats/schema/posix.h"
#include "stats/schema/process.h"

#include <fcntl.h>

enum { SYSTEM_ALIGNMENT = 4096 };

/* Only layers with a word have probes, and the library need not hold the others' classes. */
#define LAYER_KIND(name, id, word, prefix, ...) \
    [id] = {.cls = sizeof word > 1 ? &prefix##_class : NULL},
#define LAYER_ID(name, id, ...) id,

static struct stats_kind kinds[] = {
    LAYER_LIST(LAYER_KIND)[LAYER_DIRECTORY] = {.cls = &directory_class}};
static struct stats_kind system_kind = {.cls = &system_class};

struct stats_kind *runtime_hook_kind(size_t number)
{
    static const uint8_t order[] = {LAYER_LIST(LAYER_ID) LAYER_DIRECTORY};

    for (size_t i = 0; i < COUNT_OF(order); i++)
        if (kinds[order[i]].cls && number-- == 0)
            return &kinds[order[i]];
    return NULL;
}

bool record_layer_is_counted(enum layer_id layer)
{
    return runtime_settings.modules >> (layer == LAYER_DIRECTORY ? LAYER_POSIX : layer) & 1;
}

struct stats_node *record_find(enum layer_id layer, struct path path)
{
    return stats_node_find(&kinds[layer], path.text, path.length);
}

static struct stats_node *missed(void)
{
    spool_count_missed();
    return RECORD_MISSED;
}

bool record_is_system(const struct stats_node *node)
{
    return stats_parent(node)->cls == LOAD(system_kind.ref);
}

static bool is_to_be_traced(const struct stats_node *node)
{
    const struct text_list *patterns = &runtime_settings.trace;

    for (size_t i = 0; i < patterns->count; i++)
        if (glob_covers_path(patterns->items[i], node->name))
            return !record_is_system(node);
    return false;
}

static bool has_layout(const struct stats_node *node)
{
    return !record_is_system(node) && mount_is_lustre(stats_parent(node)) &&
           (runtime_settings.modules & 1U << MODULE_LUSTRE) && !record_is_folded(node);
}

static struct stats_node *find_or_add(struct stats_lane *lane, enum layer_id layer,
                                      struct stats_node *parent, struct path path,
                                      uint64_t alignment)
{
    struct stats_node *node = record_find(layer, path);
    uint64_t state[4] = {[RECORD_ALIGNMENT] = alignment};

    if (node)
        return node;

    if (parent)
        node = stats_node_find_or_add(lane, &kinds[layer], parent, path.text, path.length, state);
    if (node)
        STORE(node->flags, (unsummed_covers(path.text) ? NODE_UNSUMMED : 0) |
                               (is_to_be_traced(node) ? NODE_TRACED : 0) |
                               (has_layout(node) ? NODE_AWAITS_LAYOUT : 0));
    return node ? node : missed();
}

struct stats_node *record_of_prefix(struct stats_lane *lane, enum layer_id layer,
                                    const char *prefix)
{
    struct stats_node *system = stats_node_find(&system_kind, "", 0);

    if (!system)
        system = stats_node_find_or_add(lane, &system_kind, stats_root(), "", 0, NULL);
    return find_or_add(lane, layer, system, (struct path){prefix, strlen(prefix)},
                       SYSTEM_ALIGNMENT);
}

static struct stats_node *overflow_record(struct stats_lane *lane, enum layer_id layer,
                                          struct stats_node *mount)
{
    struct path path = {mount->name, mount->name_length};

    if (!path_join(lane, &path, OVERFLOW_RECORD_NAME))
        return missed();
    return find_or_add(lane, layer, mount, path, mount_block_size(mount));
}

struct stats_node *record_under(struct stats_lane *lane, enum layer_id layer,
                                struct stats_node *mount, struct path path)
{
    struct stats_update update;

    if (!mount)
        return missed();
    if (!LOAD(spool.crowded))
        return find_or_add(lane, layer, mount, path, mount_block_size(mount));

    if (layer != LAYER_DIRECTORY && stats_update_begin(&update, lane, mount))
        stats_add(&update, MOUNT_FOLDED_CALLS_AT, 1);
    return overflow_record(lane, layer, mount);
}

static struct stats_node *mount_of(struct stats_lane *lane, const struct inode_facts *facts,
                                   struct path path, int fd)
{
    struct stats_node *mount = mount_find(facts->mount);

    if (mount)
        return mount;

    /* The last component may be a link to another mount. */
    if (fd >= 0 && path.text != path_scratch(lane)->from_kernel)
        path_of_descriptor(lane, fd, &path);
    return mount_add(lane, facts->mount, path);
}

struct stats_node *record_on_its_mount(struct stats_lane *lane, enum layer_id layer,
                                       const struct inode_facts *facts, struct path path, int fd)
{
    return record_under(lane, layer, mount_of(lane, facts, path, fd), path);
}

struct stats_node *record_without_name(struct stats_lane *lane, enum layer_id layer)
{
    struct inode_facts root = {0};

    inode_inspect(AT_FDCWD, "/", &root);

    struct stats_node *mount = mount_of(lane, &root, (struct path){"/", 1}, -1);

    blind_spot_here(BLIND_NAMELESS_AT);
    return mount ? overflow_record(lane, layer, mount) : missed();
}

bool record_is_folded(const struct stats_node *node)
{
    size_t length = strlen(OVERFLOW_RECORD_NAME);

    return record_is_system(node) ||
           (node->name_length > length &&
            strcmp(node->name + node->name_length - length, OVERFLOW_RECORD_NAME) == 0);
}

struct stats_node *record_beside(struct stats_lane *lane, enum layer_id layer,
                                 const struct stats_node *other)
{
    struct path path = {other->name, other->name_length};
    struct stats_node *node = record_find(layer, path);

    if (node)
        return node;
    if (record_is_folded(other))
        return find_or_add(lane, layer, stats_parent(other), path, other->state[RECORD_ALIGNMENT]);
    return record_under(lane, layer, stats_parent(other), path);
}
