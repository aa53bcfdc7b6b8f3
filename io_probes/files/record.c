#include "io_probes/files/record.h"

#include "base/affix.h"
#include "config/system_paths.h"
#include "io_probes/files/folding.h"
#include "io_probes/files/link.h"
#include "io_probes/files/mount.h"
#include "io_probes/files/path.h"
#include "io_probes/life/blind_spot.h"
#include "runtime/api/api.h"
#include "stats/schema/calls.h"
#include "stats/schema/layers.h"
#include "stats/schema/posix.h"
#include "stats/schema/process.h"

#include <fcntl.h>
#include <sys/stat.h>

enum { SYSTEM_ALIGNMENT = 4096 };

/* Only layers with a word have probes, and the library need not hold the others' classes. */
#define LAYER_KIND(name, id, word, prefix, ...) \
    [id] = {.cls = sizeof word > 1 ? &prefix##_class : NULL},
#define LAYER_ID(name, id, ...) id,

static PER_PROCESS struct stats_kind kinds[] = {
    LAYER_LIST(LAYER_KIND)[LAYER_DIRECTORY] = {.cls = &directory_class}};
static PER_PROCESS struct stats_kind system_kind = {.cls = &system_class};

struct stats_kind *runtime_hook_kind(size_t number)
{
    static const uint8_t order[] = {LAYER_LIST(LAYER_ID) LAYER_DIRECTORY};

    for (size_t i = 0; i < COUNT_OF(order); i++)
        if (kinds[order[i]].cls && number-- == 0)
            return &kinds[order[i]];
    return NULL;
}

const struct stats_kind *record_kind(enum layer_id layer)
{
    return &kinds[layer];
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
    return patterns_first_match(&runtime_settings.trace, node->name) && !record_is_system(node);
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
                               (record_is_system(node) ? NODE_OUTSIDE_PHASES : 0) |
                               (is_to_be_traced(node) ? NODE_TRACED : 0) |
                               (has_layout(node) ? NODE_AWAITS_LAYOUT : 0));
    return node ? node : missed();
}

static struct stats_node *record_of_prefix(struct stats_lane *lane, enum layer_id layer,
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

static struct stats_node *fold_call(struct stats_lane *lane, enum layer_id layer,
                                    struct stats_node *mount)
{
    struct stats_shard *shard =
        layer == LAYER_DIRECTORY ? NULL : stats_shard_find_or_add(lane, mount);
    struct stats_update update;

    if (shard) {
        stats_update_use(&update, lane, mount, shard);
        stats_add(&update, MOUNT_FOLDED_CALLS_AT, 1);
    }
    return overflow_record(lane, layer, mount);
}

struct stats_node *record_stand_in(struct stats_lane *lane, struct stats_node *node)
{
    size_t layer = 0;

    while (layer < COUNT_OF(kinds) && LOAD(kinds[layer].ref) != node->cls)
        layer++;
    if (layer == COUNT_OF(kinds) || record_is_folded(node))
        return node;

    struct stats_node *folded = fold_call(lane, (enum layer_id)layer, stats_parent(node));

    return is_record(folded) ? folded : NULL;
}

/* A new one under a mount, or the mount's folded one if the spool is crowded. */
static struct stats_node *record_under(struct stats_lane *lane, enum layer_id layer,
                                       struct stats_node *mount, struct path path)
{
    if (!mount)
        return missed();
    if (LOAD(spool.crowded))
        return fold_call(lane, layer, mount);
    return find_or_add(lane, layer, mount, path, mount_block_size(mount));
}

static struct stats_node *mount_of(struct stats_lane *lane, const struct inode_facts *facts,
                                   struct path path, int fd)
{
    struct stats_node *mount = mount_find(facts->mount);

    if (mount)
        return mount;

    /* The last component may be a link to another mount. */
    if (fd >= 0 && path.text != path_scratch(lane)->from_kernel && !path_is_no_link(path.text))
        path_of_descriptor(lane, fd, &path);
    return mount_add(lane, facts->mount, path);
}

/* The same under the mount that `facts` name. `fd` is open on the file, or is -1. */
static struct stats_node *record_on_its_mount(struct stats_lane *lane, enum layer_id layer,
                                              const struct inode_facts *facts, struct path path,
                                              int fd)
{
    return record_under(lane, layer, mount_of(lane, facts, path, fd), path);
}

/* For a file whose name can't be had: without /proc, or longer than PATH_MAX. */
static struct stats_node *record_without_name(struct stats_lane *lane, enum layer_id layer)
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

/* The record with the same name and place as `other`, which is of another layer. */
static struct stats_node *record_beside(struct stats_lane *lane, enum layer_id layer,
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

/* From a name or a descriptor to the file's record. */

enum { DIRECTORY_TRUSTED_TICKS = CPU_TICKS_IN_A_FEW_MILLISECONDS >> 5 };

static PER_PROCESS bool directories_were_renamed;

static bool is_file(const struct inode_facts *facts)
{
    return facts->type == S_IFREG || facts->type == S_IFDIR || facts->type == S_IFBLK;
}

static struct stats_node *record_of_open_file(struct stats_lane *lane, enum layer_id layer,
                                              const struct inode_facts *facts, struct path path,
                                              int fd)
{
    const char *prefix = facts->type == S_IFBLK ? NULL : folding_prefix(path.text, fd);

    if (prefix)
        return record_of_prefix(lane, layer, prefix);
    return record_on_its_mount(lane, layer, facts, path, fd);
}

/* The file may be gone by now, so its directory tells the mount. */
static struct stats_node *record_of_closed_file(struct stats_lane *lane, enum layer_id layer,
                                                struct path path)
{
    const char *prefix = folding_prefix(path.text, -1);

    if (prefix)
        return record_of_prefix(lane, layer, prefix);

    size_t length = (size_t)(strrchr(path.text, '/') - path.text) + 1;
    char *directory = memcpy(path_scratch(lane)->from_kernel, path.text, length);
    struct inode_facts facts = {0};

    directory[length] = '\0';
    if (!inode_inspect(AT_FDCWD, directory, &facts))
        return record_without_name(lane, layer);
    return record_on_its_mount(lane, layer, &facts, path, -1);
}

static struct stats_node *record_named_by_kernel(struct stats_lane *lane, enum layer_id layer,
                                                 int fd)
{
    static const char memory_file[] = "/memfd:";
    struct inode_facts facts = {0};
    struct path path;

    if (!inode_inspect(fd, "", &facts) || !is_file(&facts))
        return NULL;
    if (!path_of_descriptor(lane, fd, &path))
        return record_without_name(lane, layer);
    if (starts_with(path.text, memory_file))
        return NULL;

    struct stats_node *node = record_find(layer, path);

    return node ? node : record_of_open_file(lane, layer, &facts, path, fd);
}

struct stats_node *record_of_descriptor(struct stats_lane *lane, enum layer_id layer, int fd)
{
    const struct descriptor *descriptor = descriptor_at(fd);
    const struct stats_node *other;

    if (!record_layer_is_counted(layer))
        return NULL;

    if (descriptor_is_known(descriptor) && record_layer_is_counted(LAYER_POSIX))
        other = LOAD(descriptor->node);
    else if (FOLLOW(descriptor->stream.stamp) == current_stamp() &&
             record_layer_is_counted(LAYER_STDIO) && !LOAD(descriptors_are_distrusted))
        other = LOAD(descriptor->stream.node);
    else
        return record_named_by_kernel(lane, layer, fd);

    return other ? record_beside(lane, layer, other) : NULL;
}

static struct stats_node *adopt(struct stats_lane *lane, int fd)
{
    long flags = subject_flags(fd);
    struct stats_node *node =
        flags < 0 ? RECORD_MISSED : record_of_descriptor(lane, LAYER_POSIX, fd);

    if (node == RECORD_MISSED)
        return NULL;

    descriptor_bind(fd, node,
                    (struct description){.epoch = ASK_THE_KERNEL, .appends = flags & O_APPEND});
    return node;
}

struct stats_node *record_adopt(int fd)
{
    struct stats_lane *lane = fd >= 0 ? runtime_enter() : NULL;

    if (!lane)
        return NULL;

    struct stats_node *node = adopt(lane, fd);

    stats_lane_leave(lane);
    return node;
}

void record_directory_renamed(void)
{
    STORE(directories_were_renamed, true);
    path_working_directory_changed();
}

static bool path_of_directory(struct stats_lane *lane, int directory, struct path *path)
{
    if (directory == AT_FDCWD)
        return path_of_working_directory(lane, path);

    struct descriptor *descriptor = descriptor_at(directory);
    const struct stats_node *node =
        descriptor_is_known(descriptor) ? LOAD(descriptor->node) : adopt(lane, directory);

    if (!node || record_is_folded(node) || LOAD(directories_were_renamed))
        return path_of_descriptor(lane, directory, path);

    /* Another process may have renamed it. Asking /proc is slow, and isn't done at every call. */
    if (path_asked_at - LOAD(descriptor->named_at) > DIRECTORY_TRUSTED_TICKS &&
        path_of_descriptor(lane, directory, path)) {
        if (strcmp(path->text, node->name) == 0)
            STORE(descriptor->named_at, path_asked_at);
        return true;
    }

    *path = (struct path){node->name, node->name_length};
    return true;
}

/* Absolute, but otherwise as it is spelled. */
HOT_INLINE bool record_absolute_path(struct stats_lane *lane, int directory, const char *name,
                                     struct path *path)
{
    if (name[0] != '/')
        return path_of_directory(lane, directory, path) && path_join(lane, path, name);

    *path = (struct path){name, strlen(name)};
    return true;
}

/* Such as /dev/stdout, /proc/self/fd/3 and /proc/self/cwd/data. */
static bool may_lead_elsewhere(struct path path)
{
    if (path_is_within(path.text, "/proc"))
        return strstr(path.text, "/fd/") || strstr(path.text, "/cwd") || strstr(path.text, "/root");
    return path_is_within(path.text, "/dev") && !path_is_within(path.text, "/dev/shm");
}

/* For a name that has no record as it is spelled. */
static OUT_OF_LINE struct stats_node *record_of_new_spelling(struct stats_lane *lane,
                                                             enum layer_id layer, bool is_named,
                                                             struct path path, int fd)
{
    struct inode_facts facts = {0};
    struct stats_node *node;

    is_named = is_named && path_resolve(lane, &path);
    if (is_named && (node = record_find(layer, path)))
        return node;

    if (fd < 0)
        return is_named ? record_of_closed_file(lane, layer, path)
                        : record_without_name(lane, layer);
    if (!is_named || may_lead_elsewhere(path))
        return record_named_by_kernel(lane, layer, fd);
    if (!inode_inspect(fd, "", &facts) || !is_file(&facts))
        return NULL;

    node = record_of_open_file(lane, layer, &facts, path, fd);
    if (facts.type == S_IFREG && is_record(node) && !record_is_folded(node))
        link_note_target(lane, node, fd);
    return node;
}

struct stats_node *record_of_path(struct stats_lane *lane, enum layer_id layer, int directory,
                                  const char *name, int fd)
{
    struct path path = {0};

    if (!record_layer_is_counted(layer))
        return NULL;

    /* Only resolved paths have records, so one that is found needs no resolving. */
    bool is_named = record_absolute_path(lane, directory, name, &path);
    struct stats_node *node = is_named ? record_find(layer, path) : NULL;

    return LIKELY(node) ? node : record_of_new_spelling(lane, layer, is_named, path, fd);
}

/* A name that is too long for the scratch memory is cut. */
struct stats_node *record_of_array(struct stats_lane *lane, enum layer_id layer,
                                   const struct stats_node *file, const char *name)
{
    if (record_is_folded(file))
        return record_beside(lane, layer, file);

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

/* From a record or a name to its directory's node. */

enum { MOST_MISSING = 256 };

static PER_PROCESS uint32_t missing_directories;

/* With its last slash. */
static size_t length_of_holder(struct path path)
{
    size_t length = path.length;

    while (length > 1 && path.text[length - 1] == '/')
        length--;
    while (length > 1 && path.text[length - 1] != '/')
        length--;
    return length;
}

static struct path without_last_slash(struct path path)
{
    path.length -= path.length > 1 && path.text[path.length - 1] == '/';
    return path;
}

static struct path cut_copy(char *copy, struct path path)
{
    memmove(copy, path.text, path.length);
    copy[path.length] = '\0';
    return (struct path){copy, path.length};
}

struct stats_node *directory_behind_record(struct stats_lane *lane, const struct stats_node *record)
{
    return record_beside(lane, LAYER_DIRECTORY, record);
}

struct stats_node *directory_of_record(struct stats_lane *lane, const struct stats_node *record)
{
    struct path path = {record->name, record->name_length};

    if (record_is_folded(record))
        return record_beside(lane, LAYER_DIRECTORY, record);

    path = without_last_slash((struct path){path.text, length_of_holder(path)});

    struct stats_node *node = record_find(LAYER_DIRECTORY, path);

    if (node)
        return node;

    /* The record may be a mount point, or a link to another mount. */
    struct inode_facts facts = {0};

    path = cut_copy(path_scratch(lane)->resolved, path);
    if (inode_inspect(AT_FDCWD, path.text, &facts))
        return record_on_its_mount(lane, LAYER_DIRECTORY, &facts, path, -1);
    return record_under(lane, LAYER_DIRECTORY, stats_parent(record), path);
}

static struct stats_node *add_directory(struct stats_lane *lane, struct path path)
{
    struct path existing = cut_copy(path_scratch(lane)->from_kernel, path);
    struct inode_facts facts = {0};

    while (!inode_inspect(AT_FDCWD, existing.text, &facts) && existing.length > 1) {
        existing.length = length_of_holder(existing);
        existing = cut_copy(path_scratch(lane)->from_kernel, without_last_slash(existing));
    }

    struct stats_node *mount = mount_find(facts.mount);

    if (!mount)
        mount = mount_add(lane, facts.mount, existing);
    if (existing.length < path.length && LOAD(missing_directories) >= MOST_MISSING)
        path = existing;
    else if (existing.length < path.length)
        __atomic_fetch_add(&missing_directories, 1, __ATOMIC_RELAXED);

    struct stats_node *node = record_find(LAYER_DIRECTORY, path);

    return node ? node : record_under(lane, LAYER_DIRECTORY, mount, path);
}

struct stats_node *directory_of_name(struct stats_lane *lane, int at, const char *name, bool itself)
{
    struct path path;

    if (!record_layer_is_counted(LAYER_DIRECTORY))
        return NULL;
    if (!record_absolute_path(lane, at, *name ? name : ".", &path))
        return record_without_name(lane, LAYER_DIRECTORY);

    /* Programs try many names under system prefixes, which needn't be resolved to be folded. */
    const char *prefix = strstr(path.text, "/../") ? NULL : folding_prefix(path.text, -1);

    if (prefix)
        return record_of_prefix(lane, LAYER_DIRECTORY, prefix);
    if (!itself)
        path.length = length_of_holder(path);

    struct stats_node *node = record_find(LAYER_DIRECTORY, without_last_slash(path));

    if (node)
        return node;
    if (!path_resolve_directory(lane, &path))
        return record_without_name(lane, LAYER_DIRECTORY);

    if ((node = record_find(LAYER_DIRECTORY, path)))
        return node;
    prefix = folding_prefix(path.text, -1);
    return prefix ? record_of_prefix(lane, LAYER_DIRECTORY, prefix) : add_directory(lane, path);
}
