#include "joblog/read/mounts.h"

#include "base/escape.h"
#include "base/hash.h"
#include "stats/schema/process.h"

#include <limits.h>

/* `path` is escaped, as the names of records are. The first type that a path has stays. */
static bool add_mount(struct mounts *mounts, const struct buffer *path, const char *type)
{
    union id_value *place =
        id_table_place(&mounts->by_path, hash_bytes(0, path->bytes, path->size));

    if (!place || place->pointer)
        return place != NULL;

    struct job_mount *mount = arena_allocate(&mounts->memory, sizeof *mount);
    if (!mount)
        return false;

    mount->path = arena_copy_text(&mounts->memory, path->bytes, path->size);
    mount->path_length = path->size;
    mount->type = arena_copy_string(&mounts->memory, type);
    place->pointer = mount;
    mounts->longest = MAX(mounts->longest, path->size);
    return mount->path && mount->type;
}

bool mounts_add(struct mounts *mounts, const struct stats_entry *process)
{
    struct buffer path = {0};
    bool fits = true;

    STATS_EACH_CHILD (entry, process) {
        if (!stats_entry_is(entry, &mount_class) || entry->name[0] != '/')
            continue;

        const struct stats_entry *type = stats_entry_child(entry, &filesystem_class);

        path.size = 0;
        escape_line(&path, entry->name);
        fits &= !path.failed && add_mount(mounts, &path, type ? type->name : "unknown");
    }
    buffer_free(&path);
    return fits;
}

static bool ends_a_component(const char *name, size_t length)
{
    return length <= 1 || name[length] == '/' || name[length] == '\0';
}

const struct job_mount *mounts_find(const struct mounts *mounts, const char *name)
{
    const struct job_mount *mount = NULL;
    size_t length = strnlen(name, MIN(mounts->longest, PATH_MAX));

    for (; length > 0 && !mount; length--)
        if (ends_a_component(name, length))
            mount = id_table_get(&mounts->by_path, hash_bytes(0, name, length)).pointer;

    for (const struct job_mount *each = mounts->of_job; each && !mount; each = each->next)
        if (strncmp(name, each->path, each->path_length) == 0 &&
            (mounts->as_darshan || ends_a_component(name, each->path_length)))
            mount = each;
    return mount;
}

void mounts_free(struct mounts *mounts)
{
    id_table_free(&mounts->by_path);
    arena_free(&mounts->memory);
    mounts->longest = 0;
}
