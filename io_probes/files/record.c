#include "io_probes/files/record.h"

#include "config/glob.h"
#include "io_probes/files/mount.h"
#include "io_probes/files/record_steps.h"
#include "io_probes/life/blind_spot.h"
#include "runtime/unsummed.h"
#include "stats/schema/calls.h"
#include "stats/schema/hdf5.h"
#include "stats/schema/mpiio.h"
#include "stats/schema/pnetcdf.h"
#include "stats/schema/posix.h"
#include "stats/schema/process.h"
#include "stats/schema/stdio.h"

#include <fcntl.h>

enum { SYSTEM_ALIGNMENT = 4096 };

static struct stats_kind layers[LAYERS] = {
    [LAYER_POSIX] = {.cls = &posix_class},
    [LAYER_STDIO] = {.cls = &stdio_class},
    [LAYER_MPIIO] = {.cls = &mpiio_class},
    [LAYER_H5F] = {.cls = &h5f_class},
    [LAYER_H5D] = {.cls = &h5d_class},
    [LAYER_PNETCDF_FILE] = {.cls = &pnetcdf_file_class},
    [LAYER_PNETCDF_VAR] = {.cls = &pnetcdf_var_class},
    [LAYER_DIRECTORY] = {.cls = &directory_class},
};
static struct stats_kind system_kind = {.cls = &system_class};

struct stats_kind *runtime_hook_kind(size_t number)
{
    return number < LAYERS ? &layers[number] : NULL;
}

bool record_layer_is_counted(enum layer layer)
{
    static const unsigned modules[LAYERS] = {
        [LAYER_POSIX] = MODULES_POSIX,
        [LAYER_STDIO] = MODULES_STDIO,
        [LAYER_MPIIO] = MODULES_MPIIO,
        [LAYER_H5F] = MODULES_HDF5,
        [LAYER_H5D] = MODULES_HDF5,
        [LAYER_PNETCDF_FILE] = MODULES_PNETCDF,
        [LAYER_PNETCDF_VAR] = MODULES_PNETCDF,
        [LAYER_DIRECTORY] = MODULES_POSIX,
    };

    return runtime_settings.modules & modules[layer];
}

struct stats_node *record_find(enum layer layer, struct path path)
{
    return stats_node_find(&layers[layer], path.text, path.length);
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
           (runtime_settings.modules & MODULES_LUSTRE) && !record_is_folded(node);
}

static struct stats_node *find_or_add(struct stats_lane *lane, enum layer layer,
                                      struct stats_node *parent, struct path path,
                                      uint64_t alignment)
{
    struct stats_node *node = record_find(layer, path);
    uint64_t state[4] = {[RECORD_ALIGNMENT] = alignment};

    if (node)
        return node;

    if (parent)
        node = stats_node_find_or_add(lane, &layers[layer], parent, path.text, path.length, state);
    if (node)
        STORE(node->flags, (unsummed_covers(path.text) ? NODE_UNSUMMED : 0) |
                               (is_to_be_traced(node) ? NODE_TRACED : 0) |
                               (has_layout(node) ? NODE_AWAITS_LAYOUT : 0));
    return node ? node : missed();
}

struct stats_node *record_of_prefix(struct stats_lane *lane, enum layer layer, const char *prefix)
{
    struct stats_node *system = stats_node_find(&system_kind, "", 0);

    if (!system)
        system = stats_node_find_or_add(lane, &system_kind, stats_root(), "", 0, NULL);
    return find_or_add(lane, layer, system, (struct path){prefix, strlen(prefix)},
                       SYSTEM_ALIGNMENT);
}

static struct stats_node *overflow_record(struct stats_lane *lane, enum layer layer,
                                          struct stats_node *mount)
{
    struct path path = {mount->name, mount->name_length};

    if (!path_join(lane, &path, OVERFLOW_RECORD_NAME))
        return missed();
    return find_or_add(lane, layer, mount, path, mount_block_size(mount));
}

struct stats_node *record_under(struct stats_lane *lane, enum layer layer, struct stats_node *mount,
                                struct path path)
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

struct stats_node *record_on_its_mount(struct stats_lane *lane, enum layer layer,
                                       const struct inode_facts *facts, struct path path, int fd)
{
    return record_under(lane, layer, mount_of(lane, facts, path, fd), path);
}

struct stats_node *record_without_name(struct stats_lane *lane, enum layer layer)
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

struct stats_node *record_beside(struct stats_lane *lane, enum layer layer,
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
