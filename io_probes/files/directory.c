#include "io_probes/files/directory.h"

#include "io_probes/files/folding.h"
#include "io_probes/files/mount.h"
#include "io_probes/files/record_steps.h"

#include <fcntl.h>

enum { MOST_MISSING = 256 };

static uint32_t missing_directories;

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
    return record_under(lane, LAYER_DIRECTORY, stats_parent(record),
                        cut_copy(path_scratch(lane)->resolved, path));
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
