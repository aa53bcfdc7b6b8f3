/* From a name or a descriptor to the file's record, which record.c makes. */
#include "base/affix.h"
#include "base/syscall.h"
#include "io_probes/files/folding.h"
#include "io_probes/files/mount.h"
#include "io_probes/files/record_steps.h"

#include <fcntl.h>
#include <sys/stat.h>

static bool directories_were_renamed;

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
             record_layer_is_counted(LAYER_STDIO))
        other = LOAD(descriptor->stream.node);
    else
        return record_named_by_kernel(lane, layer, fd);

    return other ? record_beside(lane, layer, other) : NULL;
}

static struct stats_node *adopt(struct stats_lane *lane, int fd)
{
    long flags = SYSCALL(fcntl, fd, F_GETFL);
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

    const struct descriptor *descriptor = descriptor_at(directory);
    const struct stats_node *node =
        descriptor_is_known(descriptor) ? LOAD(descriptor->node) : adopt(lane, directory);

    if (!node || record_is_folded(node) || LOAD(directories_were_renamed))
        return path_of_descriptor(lane, directory, path);

    *path = (struct path){node->name, node->name_length};
    return true;
}

bool record_absolute_path(struct stats_lane *lane, int directory, const char *name,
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

struct stats_node *record_of_path(struct stats_lane *lane, enum layer_id layer, int directory,
                                  const char *name, int fd)
{
    struct inode_facts facts = {0};
    struct stats_node *node;
    struct path path;

    if (!record_layer_is_counted(layer))
        return NULL;

    bool is_named = record_absolute_path(lane, directory, name, &path);

    /* Only resolved paths have records, so one that is found needs no resolving. */
    if (is_named && (node = record_find(layer, path)))
        return node;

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
    return record_of_open_file(lane, layer, &facts, path, fd);
}
